package store

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// A journal's name is the time at which its run began, so names sort by age.
const (
	unfinishedDir = SessionDir + "/unfinished"
	finishedDir   = SessionDir + "/finished"
	journalSuffix = ".jsonl"

	keptUnfinished = 100
	keptFinished   = 20
)

// A Journal is the file of one run, to which lines are only ever added. The run holds its lock, so
// a journal that can be opened belongs to a run that has ended or died.
type Journal struct {
	dir  *Dir
	name string
	lock *flock.Flock
	file *os.File
}

// NewJournal creates the journal of a run, and removes the oldest of those that it need not keep.
func (d *Dir) NewJournal() (*Journal, error) {
	if err := errors.Join(d.Prepare(), d.mkdir(unfinishedDir), d.mkdir(finishedDir)); err != nil {
		return nil, err
	}
	d.pruneJournals(unfinishedDir, keptUnfinished)
	d.pruneJournals(finishedDir, keptFinished)
	name := time.Now().UTC().Format("20060102T150405.000000Z-") + strings.ToLower(rand.Text()[:6]) + journalSuffix
	return d.openJournal(name, os.O_CREATE|os.O_EXCL)
}

// UnfinishedJournals returns the names of the journals whose runs have not succeeded, newest first.
func (d *Dir) UnfinishedJournals() []string { return d.journals(unfinishedDir) }

func (d *Dir) journals(folder string) (names []string) {
	entries, _ := fs.ReadDir(d.root.FS(), folder)
	for _, entry := range slices.Backward(entries) {
		if entry.Type().IsRegular() && strings.HasSuffix(entry.Name(), journalSuffix) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// pruneJournals ignores errors: a journal that stays is removed by a later run.
func (d *Dir) pruneJournals(folder string, kept int) {
	if strings.HasPrefix(d.linkOn(folder), SessionDir) {
		return // the files may be the user's
	}
	names := d.journals(folder)
	for _, name := range names[min(kept, len(names)):] {
		if lock, _ := d.tryLock(name); lock != nil {
			_, _, _ = d.Remove(path.Join(folder, name)), lock.Unlock(), d.Remove(lockFile(name))
		}
	}
}

// OpenJournal opens an unfinished journal to go on with it. It returns nil if the journal's run is
// still going, or has finished meanwhile.
func (d *Dir) OpenJournal(name string) (*Journal, error) {
	j, err := d.openJournal(name, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return j, err
}

func (d *Dir) openJournal(name string, flags int) (*Journal, error) {
	lock, err := d.tryLock(name)
	if lock == nil {
		return nil, err
	}
	file, err := d.root.OpenFile(path.Join(unfinishedDir, name), os.O_RDWR|flags, 0o666)
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return &Journal{d, name, lock, file}, nil
}

// ReadJournal returns the whole lines of an unfinished journal. It leaves out a last line that a
// crash or a full disk has cut short.
func (d *Dir) ReadJournal(name string) ([]byte, error) {
	data, err := d.read(path.Join(unfinishedDir, name))
	return data[:bytes.LastIndexByte(data, '\n')+1], err
}

// Read returns the journal's whole lines, and makes Append go on after the last of them.
func (j *Journal) Read() ([]byte, error) {
	data, err := j.dir.ReadJournal(j.name)
	if err == nil {
		err = j.file.Truncate(int64(len(data)))
	}
	if err == nil {
		_, err = j.file.Seek(int64(len(data)), 0)
	}
	return data, err
}

// Append adds a line.
func (j *Journal) Append(line []byte) error {
	_, err := j.file.Write(append(line, '\n'))
	return err
}

// Sync waits until the lines are on the disk.
func (j *Journal) Sync() error { return j.file.Sync() }

// Path returns the journal's path, for messages.
func (j *Journal) Path() string { return j.dir.Path(path.Join(unfinishedDir, j.name)) }

// Close releases the journal. A finished one can no longer be resumed.
func (j *Journal) Close(finished bool) error {
	err := j.file.Close()
	if !finished {
		return errors.Join(err, j.lock.Unlock())
	}
	if moveErr := j.dir.root.Rename(path.Join(unfinishedDir, j.name), path.Join(finishedDir, j.name)); moveErr != nil {
		return errors.Join(fmt.Errorf("cannot mark the run as finished: %w", moveErr), j.lock.Unlock())
	}
	return errors.Join(err, j.lock.Unlock(), j.dir.Remove(lockFile(j.name)))
}
