package load

import "github.com/graft-lang/graft-action/compiler/arena"

// Overlay returns source with other text in some of its files, given by canonical name.
func Overlay(source Source, files map[string]string) Source { return &overlay{source, files} }

type overlay struct {
	Source
	files map[string]string
}

func (o *overlay) Read(memory *arena.Arena, name string) ([]byte, error) {
	if text, replaced := o.files[name]; replaced {
		return []byte(text), nil
	}
	return o.Source.Read(memory, name)
}
