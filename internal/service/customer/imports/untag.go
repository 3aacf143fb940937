package imports

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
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

// checkReplacement refuses replace_tag for an empty or damaged file, which would take the tag from people by mistake.
func (r *run) checkReplacement() error {
	switch options := r.job.Options; {
	case !options.ReplaceTag || options.Confirm || options.DryRun:
	case r.claim.RowsRead.Load() == 0:
		return errWouldEmptyTag.New(options.Tag).WithHint("confirm=true goes ahead")
	case r.rejectedWithoutPhone > 0:
		return errWouldLoseMembers.New(r.rejectedWithoutPhone, options.Tag).WithHint("dry_run=true lists them, and confirm=true goes ahead")
	}
	return nil
}

// untagAbsent takes the tag from its members who are not in the file, by merging the two sorted lists. A member whose row
// was rejected counts as being in the file.
func (r *run) untagAbsent(ctx context.Context) error {
	if !r.job.Options.ReplaceTag {
		return nil
	}
	members := memberCursor{run: r, last: r.progress.UntaggedUpTo}
	if err := r.rows.Each(func(packed []byte) error { return members.advanceTo(ctx, unpack(packed).phone) }); err != nil {
		return err
	}
	const afterEveryPhone = "~"
	return members.advanceTo(ctx, afterEveryPhone)
}

// memberCursor reads a tag's members a page at a time.
type memberCursor struct {
	*run
	// ahead is the unvisited rest of the page, and absent is the page's visited members who are not in the file.
	ahead, absent []phone.Number
	// last is the last number of the page.
	last  phone.Number
	ended bool
}

// advanceTo visits the members up to and including a number that is in the file.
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

// nextPage untags the absent members of the current page, and reads the next page.
func (m *memberCursor) nextPage(ctx context.Context) error {
	options := m.job.Options
	if len(m.absent) > 0 {
		err := importing.Commit(ctx, m.claim, &m.progress, func(tx *db.Tx, progress *store.ImportProgress) (err error) {
			removed := len(m.absent)
			if !options.DryRun {
				removed, err = m.directory.Untag(ctx, tx, m.job.Merchant, options.Tag, m.absent)
			}
			progress.Untagged += removed
			progress.UntaggedUpTo = m.last
			return err
		})
		if err != nil {
			return err
		}
		m.absent = nil
	}
	members, err := m.directory.Members(ctx, m.job.Merchant, options.Tag, m.last, batchRows)
	if err != nil {
		return err
	}
	m.ahead = members
	m.ended = len(members) == 0
	if !m.ended {
		m.last = members[len(members)-1]
	}
	return nil
}
