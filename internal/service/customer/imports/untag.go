package imports

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

var (
	errWouldEmptyTag = problem.Define(problem.Conflict, "replace_tag_empty",
		"the file has no rows, so everyone would lose the tag %q; go ahead only if that is meant",
		"文件没有数据行，所有人都将失去标签 %q；请确认后再导入")
	errWouldLoseMembers = problem.Define(problem.Conflict, "replace_tag_unreadable",
		"%d rows have no readable phone, so those people would lose the tag %q; mend them, or import it all the same",
		"有 %d 行的手机号无法读取，这些人将失去标签 %q；请修正后重试，或选择仍然导入")
)

// checkReplacement refuses to take a tag from people because an export failed or was damaged.
func (r *run) checkReplacement() error {
	switch options := r.job.Options; {
	case !options.ReplaceTag || options.Confirm || options.DryRun:
	case r.rowsRead.Load() == 0:
		return errWouldEmptyTag.New(options.Tag).WithHint("confirm=true goes ahead")
	case r.unplaced > 0:
		return errWouldLoseMembers.New(r.unplaced, options.Tag).WithHint("dry_run=true lists them, and confirm=true goes ahead")
	}
	return nil
}

// untagAbsent walks the tag's members and the file side by side. A member whose row was rejected is in the file, and stays.
func (r *run) untagAbsent(ctx context.Context) error {
	if !r.job.Options.ReplaceTag {
		return nil
	}
	walk := memberWalk{run: r, last: r.progress.UntaggedUpTo}
	if err := r.rows.Each(func(packed []byte) error { return walk.pass(ctx, unpack(packed).phone) }); err != nil {
		return err
	}
	const afterEveryPhone = "~"
	return walk.pass(ctx, afterEveryPhone)
}

// memberWalk goes through a tag's members a page at a time.
type memberWalk struct {
	*run
	// ahead is the rest of the page, which ends in last, and absent those of it whom the file has passed by.
	ahead, absent []phone.Number
	last          phone.Number
	ended         bool
}

// pass moves up to a number that is in the file.
func (w *memberWalk) pass(ctx context.Context, present phone.Number) error {
	for !w.ended {
		for len(w.ahead) > 0 && w.ahead[0] <= present {
			if w.ahead[0] != present {
				w.absent = append(w.absent, w.ahead[0])
			}
			w.ahead = w.ahead[1:]
		}
		if len(w.ahead) > 0 {
			break
		}
		if err := w.turnPage(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (w *memberWalk) turnPage(ctx context.Context) (err error) {
	options := w.job.Options
	if len(w.absent) > 0 {
		err = w.commit(ctx, func(tx *db.Tx, progress *store.ImportProgress) (err error) {
			removed := len(w.absent)
			if !options.DryRun {
				removed, err = w.directory.Untag(ctx, tx, w.job.Merchant, options.Tag, w.absent)
			}
			progress.Untagged, progress.UntaggedUpTo = progress.Untagged+removed, w.last
			return err
		})
		if err != nil {
			return err
		}
	}
	w.absent = nil
	w.ahead, err = w.directory.Members(ctx, w.job.Merchant, options.Tag, w.last, batchRows)
	if w.ended = len(w.ahead) == 0; !w.ended {
		w.last = w.ahead[len(w.ahead)-1]
	}
	return err
}
