package record

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/graft-lang/graft-action/compiler/jsonobject"
	"github.com/graft-lang/graft-action/compiler/run/store"
)

// Folder holds the records, relative to a run's working folder. Each is a file that ends in Extension.
const (
	Folder    = ".graft/runs"
	Extension = ".json"
)

// A folder keeps the newest keptRuns of each pipeline, and no run that is older than keptFor.
const (
	keptRuns = 1000
	keptFor  = 90 * 24 * time.Hour
)

// Save writes a record, in place of any earlier one of its run, and removes old records.
func Save(dir *store.Dir, r *Run) error {
	if err := write(dir, r); err != nil {
		return fmt.Errorf("cannot save the record of the run: %w", err)
	}
	prune(dir)
	return nil
}

func write(dir *store.Dir, r *Run) error {
	data, err := jsonobject.Layout{}.Value(r)
	// The folder has a .gitignore of its own, since that of .graft is the user's to edit.
	if err := cmp.Or(err, dir.Ignore(Folder, "*\n")); err != nil {
		return err
	}
	// With the pipeline in the name, pruning need not read any file.
	pipeline := sha256.Sum256([]byte(r.Pipeline))
	return dir.Write(fmt.Sprintf("%s/%s-%x%s", Folder, r.ID, pipeline[:4], Extension), append(data, '\n'))
}

// prune removes only files that are named as Save names them. One that it cannot remove is left to a later run.
func prune(dir *store.Dir) {
	entries, _ := os.ReadDir(dir.Path(Folder))
	newer := map[string]int{} // by pipeline
	for _, entry := range slices.Backward(entries) {
		parts := strings.Split(entry.Name(), "-")
		began, err := time.Parse(idTime, parts[0])
		if err != nil || len(parts) != 3 || path.Ext(parts[2]) != Extension || !entry.Type().IsRegular() {
			continue
		}
		if newer[parts[2]]++; newer[parts[2]] > keptRuns || time.Since(began) > keptFor {
			_ = dir.Remove(Folder + "/" + entry.Name())
		}
	}
}
