package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

// objects reads blobs by id through one `git cat-file --batch`, started when it is first needed.
type objects struct {
	command func() *exec.Cmd

	mu      sync.Mutex
	blobs   map[string]blob // those read so far
	cmd     *exec.Cmd
	ask     io.WriteCloser
	output  io.ReadCloser
	answers *bufio.Reader // from output
	stderr  bytes.Buffer
	err     error // why the process is gone
}

type blob struct {
	data []byte
	err  error
}

func (r *Repo) objects(ctx context.Context) *objects {
	return &objects{
		command: func() *exec.Cmd { return r.command(ctx, "cat-file", "--batch") },
		blobs:   map[string]blob{},
	}
}

func (o *objects) read(id string) ([]byte, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.fetch([]string{id})
	if found, known := o.blobs[id]; known {
		return found.data, found.err
	}
	return nil, o.err
}

// prefetch reads blobs without waiting for each before asking for the next. Any failure is
// left for read to report.
func (o *objects) prefetch(ids []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.fetch(sorted.Set(ids))
}

// fetch reads the blobs that have not been read yet. It may change ids.
func (o *objects) fetch(ids []string) {
	if ids = slices.DeleteFunc(ids, func(id string) bool { _, known := o.blobs[id]; return known }); len(ids) == 0 {
		return
	}
	if o.cmd == nil && o.err == nil {
		o.err = o.start()
	}
	if o.err != nil {
		return
	}
	var asking sync.WaitGroup
	defer asking.Wait()
	// If the write fails, git is gone, and so the reads fail too.
	asking.Go(func() { _, _ = io.WriteString(o.ask, strings.Join(ids, "\n")+"\n") })
	for _, id := range ids {
		answer, err := o.next()
		if err != nil {
			o.stop()
			o.err = &commandError{"cat-file", o.stderr.String(), err}
			return
		}
		o.blobs[id] = answer
	}
}

func (o *objects) start() (err error) {
	cmd := o.command()
	cmd.Stderr = &o.stderr
	if o.ask, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if o.output, err = cmd.StdoutPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return &commandError{command: "cat-file", err: err}
	}
	o.cmd, o.answers = cmd, bufio.NewReaderSize(o.output, 64<<10)
	return nil
}

// next reads one answer: a line "<id> blob <size>", the bytes and a line end; or "<id> missing".
func (o *objects) next() (blob, error) {
	header, err := o.answers.ReadString('\n')
	if err != nil {
		return blob{}, err
	}
	fields := strings.Fields(header)
	if len(fields) == 2 {
		return blob{err: fmt.Errorf("git cannot get the object %s; in a partial clone that needs the remote", fields[0])}, nil
	}
	size, err := strconv.Atoi(strings.TrimSpace(header[strings.LastIndexByte(header, ' ')+1:]))
	if err != nil {
		return blob{}, err
	}
	if size > load.MaxFileSize {
		_, err := o.answers.Discard(size + 1)
		return blob{err: load.ErrTooLarge}, err
	}
	data := make([]byte, size+1)
	_, err = io.ReadFull(o.answers, data)
	return blob{data: data[:size]}, err
}

func (o *objects) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.stop()
	o.err = errors.New("the snapshot is closed")
}

func (o *objects) stop() {
	if o.cmd != nil {
		// Closing the pipes ends git even behind a wrapper, which a signal would not reach through.
		_, _ = o.ask.Close(), o.output.Close()
		_ = o.cmd.Wait()
		o.cmd = nil
	}
}
