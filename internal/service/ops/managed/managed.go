// Package managed takes the live settings and the platform channels' secrets from a data ID in Nacos.
//
// It copies valid content into the databases: the settings as one version, and the secrets sealed in their channels.
// From there they reach every node as any change does, and survive an outage of Nacos.
package managed

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/ops"
)

const (
	readInterval = 500 * time.Millisecond
	readTimeout  = 2 * time.Second
	// Unchanged content is copied again after this long, in case a node that read older content wrote last.
	copyAgainAfter       = 30 * time.Second
	unreadableAlertDelay = time.Minute
	author               = "Nacos"
)

var (
	textChannel    = alert.DefineText("the channel on line %d: %s", "第 %d 行的通道：%s")
	textRefused    = alert.DefineText("A change to %s in Nacos is refused, and the last good values stay: %s", "Nacos 中对 %s 的修改被拒绝，仍沿用上次的有效值：%s")
	textUnreadable = alert.DefineText("%s cannot be read from Nacos, so changes to it are not in force. The log has the cause.", "无法从 Nacos 读取 %s，对它的修改不会生效，原因见日志。")
)

// Deps is what the copier works with.
type Deps struct {
	Ops                      *ops.Service
	Log                      *slog.Logger
	Namespace, Group, DataID string
	Read                     func(context.Context) (content string, found bool, err error)
	// SetSecrets stores the secrets, and returns the reason for each channel that it refused.
	SetSecrets func(context.Context, Secrets) (map[ident.ID]*problem.Problem, error)
}

// Copier follows the data ID. Every node that runs ops has one.
type Copier struct {
	deps Deps

	mutex sync.Mutex
	state string
	// wanted is the last content that could be parsed.
	wanted *document
	// These say why the settings were refused, and why each channel's secrets were.
	settingsRefusals, secretsRefusals []*problem.Problem

	// Each of these is used by only one loop, and needs no lock.
	settings, secrets lastCopy
}

// lastCopy is the content that was last copied, and when.
type lastCopy struct {
	content string
	at      time.Time
}

func (c lastCopy) has(content string) bool {
	return c.content == content && time.Since(c.at) < copyAgainAfter
}

// New returns the copier, and makes the ops service refuse every change from elsewhere.
func New(deps Deps) *Copier {
	c := &Copier{deps: deps, state: "read"}
	deps.Ops.ManageElsewhere(c.origin)
	return c
}

// Run follows changes until ctx ends. Secrets have a loop of their own, so that the settings never wait for delivery.
func (c *Copier) Run(ctx context.Context) {
	var background sync.WaitGroup
	defer background.Wait()
	background.Go(func() { loop.Watch(ctx, c.deps.Log, "secrets from Nacos", readInterval/2, c.CopySecrets) })
	loop.Watch(ctx, c.deps.Log, "settings from Nacos", readInterval, c.CopySettings)
}

// CopySettings reads the data ID, and puts all of its settings in force, or none.
func (c *Copier) CopySettings(ctx context.Context) error {
	content, found, err := c.read(ctx)
	if err != nil || !found || c.settings.has(content) {
		return err
	}
	parsed, err := parse(content)
	if err == nil {
		c.locked(func() { c.wanted = parsed })
		err = c.deps.Ops.Replace(ctx, author, parsed.settings)
	}
	var refusals []*problem.Problem
	if refusal := problem.From(err); refusal != nil {
		refusals = append(refusals, refusal)
	} else if err != nil {
		return err
	}
	c.setRefusals(ctx, &c.settingsRefusals, refusals)
	c.settings = lastCopy{content, time.Now()}
	return nil
}

func (c *Copier) read(ctx context.Context) (string, bool, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	content, found, err := c.deps.Read(ctx)
	c.locked(func() {
		switch {
		case err != nil:
			c.state = "unreadable"
		case found:
			c.state = "read"
		default:
			c.state = "absent"
			c.wanted = nil
			c.settingsRefusals, c.secretsRefusals = nil, nil
			c.settings = lastCopy{}
		}
	})
	return content, found, err
}

// CopySecrets hands the secrets that were last read to their channels.
func (c *Copier) CopySecrets(ctx context.Context) error {
	var wanted *document
	var state string
	c.locked(func() { wanted, state = c.wanted, c.state })
	if wanted == nil || state != "read" || c.secrets.has(wanted.content) { // A node that is cut off must not undo another's copy.
		return nil
	}
	refused, err := c.deps.SetSecrets(ctx, wanted.secrets)
	if err != nil {
		return err
	}
	var refusals []*problem.Problem
	for _, id := range slices.Sorted(maps.Keys(refused)) {
		refusals = append(refusals, textChannel.New(wanted.lines[id], refused[id].Located()))
	}
	c.setRefusals(ctx, &c.secretsRefusals, refusals)
	c.secrets = lastCopy{wanted.content, time.Now()}
	return nil
}

// setRefusals replaces a list of refusals, and logs the new ones.
func (c *Copier) setRefusals(ctx context.Context, kept *[]*problem.Problem, refusals []*problem.Problem) {
	c.locked(func() {
		for _, refusal := range refusals {
			if !slices.ContainsFunc(*kept, func(old *problem.Problem) bool { return *old == *refusal }) {
				c.deps.Log.WarnContext(ctx, "a change in Nacos is refused, and the last good values stay", "why", refusal.Error())
			}
		}
		*kept = refusals
	})
}

func (c *Copier) locked(do func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	do()
}

func (c *Copier) status() (state string, refusals []*problem.Problem) {
	c.locked(func() { state, refusals = c.state, slices.Concat(c.settingsRefusals, c.secretsRefusals) })
	return state, refusals
}

func (c *Copier) origin() ops.SettingsOrigin {
	state, refusals := c.status()
	origin := ops.SettingsOrigin{Namespace: c.deps.Namespace, Group: c.deps.Group, DataID: c.deps.DataID, State: state, Refusals: []ops.SettingsRefusal{}}
	for _, refusal := range refusals {
		origin.Refusals = append(origin.Refusals, ops.SettingsRefusal{English: refusal.Detail(problem.English), Chinese: refusal.Detail(problem.Chinese)})
	}
	return origin
}

// Conditions is an alert.Watch. It reports only the first refusal, and the settings page shows them all.
func (c *Copier) Conditions(context.Context) ([]alert.Condition, error) {
	condition := alert.Condition{Kind: alert.SettingsRefused, Subject: c.deps.DataID, Severity: alert.Warning}
	state, refusals := c.status()
	switch {
	case len(refusals) > 0:
		condition.Text = textRefused.New(c.deps.DataID, refusals[0].Located())
	case state == "unreadable":
		condition.Text = textUnreadable.New(c.deps.DataID)
		condition.RaiseAfter = unreadableAlertDelay
	default:
		return nil, nil
	}
	return []alert.Condition{condition}, nil
}
