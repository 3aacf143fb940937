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
	case r.rejectedWithoutPhone > 0:
		return errWouldLoseMembers.New(r.rejectedWithoutPhone, options.Tag).WithHint("dry_run=true lists them, and confirm=true goes ahead")
	}
	return nil
}

// untagAbsent walks the tag's members and the file side by side. A member whose row was rejected is in the file, and stays.
func (r *run) untagAbsent(ctx context.Context) error {
	if !r.job.Options.ReplaceTag {
		return nil
	}
	walk := memberCursor{run: r, last: r.progress.UntaggedUpTo}
	if err := r.rows.Each(func(packed []byte) error { return walk.advanceTo(ctx, unpack(packed).phone) }); err != nil {
		return err
	}
	const afterEveryPhone = "~"
	return walk.advanceTo(ctx, afterEveryPhone)
}

// memberCursor goes through a tag's members a page at a time.
type memberCursor struct {
	*run
	// ahead is the rest of the page, which ends in last, and absent those of it whom the file has passed by.
	ahead, absent []phone.Number
	last          phone.Number
	ended         bool
}

// advanceTo moves up to a number that is in the file.
func (m *memberCursor) advanceTo(ctx context.Context, present phone.Number) error {
	for !m.ended {
		for len(m.ahead) > 0 && m.ahead[0] <= present {
			if m.ahead[0] != present {
				m.absent = append(m.absent, m.ahead[0])
			}
			m.ahead = m.ahead[1:]
		}
		if len(m.ahead) > 0 {
			break
		}
		if err := m.nextPage(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (m *memberCursor) nextPage(ctx context.Context) (err error) {
	options := m.job.Options
	if len(m.absent) > 0 {
		err = m.commit(ctx, func(tx *db.Tx, progress *store.ImportProgress) (err error) {
			removed := len(m.absent)
			if !options.DryRun {
				removed, err = m.directory.Untag(ctx, tx, m.job.Merchant, options.Tag, m.absent)
			}
			progress.Untagged, progress.UntaggedUpTo = progress.Untagged+removed, m.last
			return err
		})
		if err != nil {
			return err
		}
	}
	m.absent = nil
	m.ahead, err = m.directory.Members(ctx, m.job.Merchant, options.Tag, m.last, batchRows)
	if m.ended = len(m.ahead) == 0; !m.ended {
		m.last = m.ahead[len(m.ahead)-1]
	}
	return err
}
