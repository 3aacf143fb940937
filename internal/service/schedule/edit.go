package schedule

import (
	"context"
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
)

const (
	// MaxJobs is how many jobs a merchant's users may add.
	MaxJobs = 100
	// minUserInterval is the shortest interval that a person may ask for.
	minUserInterval = time.Minute
)

var (
	errName    = problem.Define(problem.Invalid, "invalid_name", "a name has from 1 to %d characters", "名称须为 1 至 %d 个字符")
	errPast    = problem.Define(problem.Invalid, "time_in_past", "this time has passed", "该时间已过")
	errTooMany = problem.Define(problem.Conflict, "too_many_jobs",
		"you have %d jobs of your own, which is the most; delete one first", "自建任务已达 %d 个的上限，请先删除一个")
	errNotAddable = problem.Define(problem.Invalid, "job_not_addable",
		"jobs of this kind are made by the platform, and cannot be added by hand", "此类任务由平台创建，不能手动添加")
	errStanding = problem.Define(problem.Conflict, "standing_job",
		"this job was made by the platform: it can be renamed, paused or given another repeating time, and nothing else",
		"此任务由平台创建，只能改名、暂停或改为其他重复时间")
	errFixed = problem.Define(problem.Conflict, "fixed_job",
		"this job follows something else, such as a campaign's send time; change that instead", "此任务随其他内容（如活动的发送时间）而定，请修改对应的内容")
	errHeld = problem.Define(problem.Conflict, "jobs_held",
		"jobs are held after a restore, until the operator releases them", "数据恢复后定时任务已暂停，须等待运维人员解除")
)

// Change holds the fields of a job to replace. A nil field is left as it is.
type Change struct {
	Name     *string
	Argument json.RawMessage
	Timing   *job.Timing
}

// Add creates a job at a person's request.
func (s *Service) Add(ctx context.Context, spec job.Spec) (Job, error) {
	kind, err := s.Kind(spec.Merchant, spec.Kind)
	if err != nil {
		return Job{}, err
	}
	if !kind.Addable {
		return Job{}, errNotAddable.New().At("kind")
	}
	spec, err = normalizeUserSpec(spec)
	if err != nil {
		return Job{}, err
	}
	if err := checkArgument(ctx, kind, spec); err != nil {
		return Job{}, err
	}
	var addable []string
	for _, kind := range s.deps.Kinds {
		if kind.Addable {
			addable = append(addable, kind.Name)
		}
	}
	j := store.Job{ID: ident.New(), Spec: spec}
	j.Key = j.ID.String()
	err = s.write(ctx, func(tx *db.Tx, now time.Time) error {
		if err := applyUserTiming(ctx, tx, &j, now); err != nil {
			return err
		}
		count, err := store.CountForAdding(ctx, tx, spec.Merchant, addable)
		if err != nil {
			return err
		}
		if count >= MaxJobs {
			return errTooMany.New(MaxJobs)
		}
		j.CreatedAt = now
		return store.AddJob(ctx, tx, j)
	})
	if err != nil {
		return Job{}, err
	}
	return s.present(ctx, j)
}

// Edit changes a job. A run in progress gets a new argument from its next page.
func (s *Service) Edit(ctx context.Context, merchant ident.Merchant, id ident.ID, change Change) (Job, error) {
	before, err := s.Get(ctx, merchant, id)
	if err != nil {
		return Job{}, err
	}
	kind := s.kinds[before.Kind]
	if kind.Fixed {
		return Job{}, errFixed.New()
	}
	spec := before.Spec
	spec.Name = before.Title.English
	spec.Argument = change.Argument
	if change.Name != nil {
		spec.Name = *change.Name
	}
	if change.Timing != nil {
		spec.Timing = *change.Timing
	}
	if !kind.Addable && (change.Argument != nil || change.Timing != nil && !spec.At.IsZero()) {
		return Job{}, errStanding.New()
	}
	spec, err = normalizeUserSpec(spec)
	if err != nil {
		return Job{}, err
	}
	if change.Argument != nil {
		if err := checkArgument(ctx, kind, spec); err != nil {
			return Job{}, err
		}
	}
	return s.update(ctx, merchant, id, func(tx *db.Tx, j *store.Job, now time.Time) error {
		if change.Name != nil {
			j.Name = spec.Name
		}
		if change.Argument != nil {
			j.Argument = spec.Argument
		}
		if change.Timing == nil || j.Timing == spec.Timing {
			return nil
		}
		j.Timing = spec.Timing
		return applyUserTiming(ctx, tx, j, now)
	})
}

func normalizeUserSpec(spec job.Spec) (job.Spec, error) {
	spec.Name = strings.TrimSpace(spec.Name)
	if spec.Name == "" || utf8.RuneCountInString(spec.Name) > maxNameLength {
		return spec, errName.New(maxNameLength).At("name")
	}
	return normalize(spec)
}

// checkArgument runs the kind's own check, and reports its problem under the field argument.
func checkArgument(ctx context.Context, kind job.Kind, spec job.Spec) error {
	if kind.Check == nil {
		return nil
	}
	err := kind.Check(ctx, spec.Merchant, spec.Argument)
	if cause := problem.From(err); cause != nil {
		subfield := strings.TrimPrefix(strings.TrimPrefix(cause.Field, "argument"), ".")
		return problem.In(strings.TrimSuffix("argument."+subfield, "."), cause)
	}
	return err
}

// applyUserTiming is applyTiming with the stricter limits that apply to a person.
func applyUserTiming(ctx context.Context, q db.Querier, j *store.Job, now time.Time) error {
	if err := applyTiming(ctx, q, j, now, minUserInterval); err != nil {
		return err
	}
	if !j.At.IsZero() && !j.At.After(now) {
		return errPast.New().At("timing.at")
	}
	return nil
}
