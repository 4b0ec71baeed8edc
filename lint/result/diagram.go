package result

// A Diagram is a graph's flow as boxes and arrows.
type Diagram struct {
	Name   string
	Boxes  []Box
	Arrows []Arrow
}

// BoxKind tells boxes apart.
type BoxKind uint8

// The kinds of box.
const (
	InputBox BoxKind = iota
	NodeBox
	CallBox // holds the callee's boxes, unless there was no room for them
	LoopBox // holds the boxes of its body
	DoneBox
	JoinBox // where several arrows meet before they part again
)

// A Box is a step, a routed node or a fallback.
type Box struct {
	Kind   BoxKind
	Name   string // the context, node or graph; a loop's header
	Detail string // a second line, such as the model and the tokens of a call
	Policy string // a third: what happens when a node fails, short of a fallback
	Parent int    // the index of the box that holds it, or -1
}

// ArrowKind tells arrows apart.
type ArrowKind uint8

// The kinds of arrow.
const (
	NextArrow ArrowKind = iota
	RouteArrow
	FallbackArrow
	DataArrow // an edge with transforms between nodes that do not follow one another
)

// An Arrow joins two boxes, by index.
type Arrow struct {
	Kind     ArrowKind
	From, To int
	Label    string
}
