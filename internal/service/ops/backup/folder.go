// Package backup writes backups, for the nightly job and for `hongyan backup`. It also deletes the job's files when there
// are too many, they are too old or the disk is nearly full, and reports when backups are missing. Package admin restores them.
package backup

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/disk"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

const (
	namePattern = "hongyan-????????T??????Z-*.zip"
	stampLayout = "hongyan-20060102T150405Z"

	// MinRetention is the least time for which a copy of the data is kept, unless newer ones push it out.
	MinRetention = 7 * 24 * time.Hour

	// A backup leaves a tenth of the disk free, or this much if that is less.
	maxReserved   = 2 << 30
	bytesPerCheck = 4 << 20
)

var errNoRoom = problem.Define(problem.Conflict, "no_room_for_backup",
	"the disk has too little room for a backup, which must leave %d MB free", "磁盘空间不足，备份后须至少剩余 %d MB")

// Folder holds the job's files. It leaves alone any that a person has put there.
type Folder struct {
	Path string
	// Space is disk.Space if it is nil.
	Space func(folder string) (free, size float64, err error)
}

// PathOf names a file by its run, so that a repeat makes no second one.
func (f Folder) PathOf(due time.Time, run ident.ID) string {
	return filepath.Join(f.Path, fmt.Sprintf("%s-%s.zip", due.UTC().Format(stampLayout), run))
}

// matching returns the names that match a pattern in sorted order, which for backups is oldest first.
func (f Folder) matching(pattern string) ([]string, error) {
	return fs.Glob(os.DirFS(f.Path), pattern)
}

func madeAt(name string) time.Time {
	stamp := name[:strings.Index(name, "Z-")+1]
	at, _ := time.Parse(stampLayout, stamp) // A name without a valid time counts as the oldest.
	return at
}

func (f Folder) remove(names ...string) (err error) {
	for _, name := range names {
		err = errors.Join(err, os.RemoveAll(filepath.Join(f.Path, name)))
	}
	return err
}

// Prepare makes the folder, tries a write to it, and deletes what a crash has left half written.
func (f Folder) Prepare() error {
	partial, err := f.matching("." + namePattern + ".partial-*")
	const probe = ".writable"
	mkdirErr := os.MkdirAll(f.Path, 0o700)
	writeErr := os.WriteFile(filepath.Join(f.Path, probe), nil, 0o600)
	removeErr := f.remove(append(partial, probe)...)
	err = errors.Join(err, mkdirErr, writeErr, removeErr)
	if err != nil && !isFull(err) {
		return errUnwritable.New(f.Path)
	}
	return Explain(err)
}

// Prune keeps at most keep backups of a job that runs once a period. It also deletes those that the job would have
// replaced by now, so that backups expire while the job is paused or failing too. The newest always stays.
func (f Folder) Prune(keep int, period time.Duration, now time.Time) error {
	all, err := f.matching(namePattern)
	for i, name := range all[:max(len(all)-1, 0)] {
		age := now.Sub(madeAt(name))
		if len(all)-i > keep || age > MinRetention && age/time.Duration(keep+1) > period {
			err = errors.Join(err, f.remove(name))
		}
	}
	return err
}

// LimitWriter wraps the writer of a file in the folder so that it never fills the disk. It makes room by deleting the
// oldest backups, though never the newest, and fails if that is not enough.
func (f Folder) LimitWriter(out io.Writer) io.Writer { return &limitedWriter{folder: f, out: out} }

type limitedWriter struct {
	folder Folder
	out    io.Writer
	// allowed is how much more may be written before the next look at the disk.
	allowed int
}

func (g *limitedWriter) Write(content []byte) (int, error) {
	g.allowed -= len(content)
	if g.allowed < 0 {
		if err := g.folder.makeRoom(float64(len(content) + bytesPerCheck)); err != nil {
			return 0, err
		}
		g.allowed = bytesPerCheck
	}
	return g.out.Write(content)
}

func (f Folder) makeRoom(needed float64) error {
	space := f.Space
	if space == nil {
		space = disk.Space
	}
	for {
		free, size, err := space(f.Path)
		reserved := min(size/10, maxReserved)
		if err != nil || size == 0 || free-needed >= reserved {
			return err
		}
		all, err := f.matching(namePattern)
		if err != nil {
			return err
		}
		if len(all) < 2 {
			return errNoRoom.New(int64(reserved) >> 20)
		}
		if err := f.remove(all[0]); err != nil {
			return err
		}
	}
}
