package store

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"time"

	"github.com/gofrs/flock"
)

// WithLock calls do while no other goroutine or process holds the named lock. The system releases
// the locks of a process that dies.
func (d *Dir) WithLock(ctx context.Context, name string, do func() error) error {
	lock, err := d.lock(ctx, name, func() {})
	if err != nil {
		return err
	}
	return errors.Join(do(), lock.Unlock())
}

// lock takes the named lock. If another holds it, it calls waiting and waits.
func (d *Dir) lock(ctx context.Context, name string, waiting func()) (*flock.Flock, error) {
	lock, err := d.tryLock(name)
	if lock != nil || err != nil {
		return lock, err
	}
	waiting()
	lock = flock.New(d.Path(lockFile(name)))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return lock, nil
}

func lockFile(name string) string { return path.Join(lockDir, name+".lock") }

// tryLock takes the named lock, or returns nil if another holds it.
func (d *Dir) tryLock(name string) (*flock.Flock, error) {
	name = lockFile(name)
	if err := d.mkdir(path.Dir(name)); err != nil {
		return nil, err
	}
	// flock follows any link, so open the file through the root first, which refuses links that escape.
	file, err := d.root.OpenFile(name, os.O_RDONLY|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	file.Close()
	lock := flock.New(d.Path(name))
	if free, err := lock.TryLock(); !free {
		return nil, err
	}
	return lock, nil
}
