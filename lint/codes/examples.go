package codes

// Declarations that many examples share.
const (
	task = `
context Task(max_tokens: 500) { text: String }`

	writer = `
node Writer(model: sonnet, budget: 2k/1k) {
  reads: [Task]
  produces Draft { text: String  score: Float(0..1) }
}`

	editor = `
node Editor(model: sonnet, budget: 2k/1k) {
  reads: [Draft]
  produces Article { text: String }
}`

	planner = `
node Planner(model: sonnet, budget: 2k/1k) {
  reads: [Task]
  produces Plan { title: String  steps: List<String> }
}`

	worker = `
node Worker(model: haiku, budget: 2k/500) {
  reads: [Plan.steps]
  produces Work { notes: String }
}`

	notes = `
memory Notes(max_tokens: 1k) { text: String }`

	toDraft = `
graph Main(input: Task, output: Draft, budget: 20k) {`

	toArticle = `
graph Main(input: Task, output: Article, budget: 20k) {`

	toWork = `
graph Main(input: Task, output: Work, budget: 20k) {`
)
