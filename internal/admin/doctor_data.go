package admin

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/keyring"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/audit"
)

const (
	// One node sets a call's deadline and another enforces it, so their clocks must agree far better than a call takes.
	maxClockSkew = time.Second
	// A ledger that is wrong throughout would otherwise bury every other finding.
	maxFaultsShown = 10
)

const adviceOnMySQL = "Check that MySQL runs and can be reached from here, that the URL is right, and that its user has all rights on the schema."

const adviceOnLedger = "No crash can cause this, so the database was edited or damaged, or Hongyan has a bug. " +
	"Run `hongyan hold` and `hongyan backup`. Then undo the edit, or restore an earlier backup, or report the bug with these lines."

// checkDatabase reports whether this release can read the database without migrating it.
func (d Doctor) checkDatabase(ctx context.Context, location db.Location) (readable bool) {
	ctx, cancel := context.WithTimeout(ctx, app.ProbeTimeout)
	defer cancel()
	check := "database-" + location.Service
	if err := d.Config.RequireNotMoved(); err != nil && location.URL == "" {
		d.fail(check, err.Error(), "Set --database to that MySQL.")
		return false
	}
	readable, err := d.inspectDatabase(ctx, check, location)
	if err == nil {
		return readable
	}
	advice := adviceOnMySQL
	if location.URL == "" {
		advice = "Run this as the user that the server runs as. If the file is damaged, restore a backup."
	}
	d.fail(check, err.Error(), advice)
	return false
}

// inspectDatabase reports its findings itself. It returns an error if the database cannot be queried.
func (d Doctor) inspectDatabase(ctx context.Context, check string, location db.Location) (readable bool, err error) {
	loading, err := location.Loading(ctx)
	if err != nil {
		return false, err
	}
	if loading {
		d.fail(check, "a restore or move into it has not finished", "Unless it is still running, run the same `hongyan restore` or `hongyan migrate-data` again.")
		return false, nil
	}
	installed, err := location.Installed(ctx)
	if err != nil {
		return false, err
	}
	if !installed {
		d.fail(check, "there is no data in "+location.String(),
			"Give the --data and --database that the server runs with. If the installation is new, start `hongyan serve` first.")
		return false, nil
	}
	err = location.Inspect(ctx, func(found db.Inspection) error {
		readable = d.checkSchema(check, location, found)
		if location.URL == "" {
			return nil
		}
		return d.checkClock(ctx, location.Service, found.DB)
	})
	return readable, err
}

func (d Doctor) checkSchema(check string, location db.Location, found db.Inspection) (readable bool) {
	versions := fmt.Sprintf("its schema is at version %d, and this release knows %d", found.Stored, found.Known)
	switch {
	case found.Known < found.Oldest:
		d.fail(check, versions, fmt.Sprintf("Run a release that knows version %d, or restore a backup from before the upgrade.", found.Oldest))
		return false
	case found.Stored < found.Known:
		d.warn(check, versions, "Make a backup, since the next start migrates it. Its contents are checked only after that.")
		return false
	}
	d.pass(check, fmt.Sprintf("%s is at version %d", location, found.Stored))
	return true
}

func (d Doctor) checkClock(ctx context.Context, service string, database *db.DB) error {
	before := d.Clock()
	databaseTime, err := database.Now(ctx)
	if err != nil {
		return err
	}
	// The database read its clock somewhere between the two readings of this machine's, so a slow answer adds no skew.
	skew, side := max(before.Sub(databaseTime), 0), "ahead of"
	if behind := databaseTime.Sub(d.Clock()); behind > 0 {
		skew, side = behind, "behind"
	}
	if skew > maxClockSkew {
		d.fail("clock", fmt.Sprintf("this machine is %s %s the %s database", skew.Round(100*time.Millisecond), side, service),
			"Run an NTP client, such as chrony, on every node and on the database's machine.")
	} else {
		d.pass("clock", fmt.Sprintf("within %s of the %s database", maxClockSkew, service))
	}
	return nil
}

func (d Doctor) checkLedger(ctx context.Context, location db.Location, secret []byte) {
	err := location.Inspect(ctx, func(found db.Inspection) error {
		return errors.Join(d.tryKey(ctx, found.DB, secret), d.checkTotals(ctx, found.DB))
	})
	if err != nil {
		d.fail("ledger", err.Error(), "It could not be read to the end. Run this again, and if the database is damaged, restore a backup.")
	}
}

func (d Doctor) tryKey(ctx context.Context, database *db.DB, secret []byte) error {
	if secret == nil {
		return nil
	}
	switch err := keyring.Verify(ctx, database, delivery.Schema.Service, secret); {
	case errors.Is(err, keyring.ErrWrongKey):
		d.fail("secret-key", err.Error(), adviceOnKey)
	case err != nil:
		return err
	default:
		d.pass("secret-key", "it opens the stored credentials")
	}
	return nil
}

func (d Doctor) checkTotals(ctx context.Context, database *db.DB) error {
	totals, err := audit.Run(ctx, database)
	if err != nil {
		return err
	}
	report := func(check, okText string, faults []string) {
		if more := len(faults) - maxFaultsShown; more > 0 {
			faults = append(faults[:maxFaultsShown], fmt.Sprintf("and %d more", more))
		}
		if len(faults) == 0 {
			d.pass(check, okText)
		} else {
			d.fail(check, strings.Join(faults, "\n"), adviceOnLedger)
		}
	}
	report("ledger", fmt.Sprintf("the totals match the rows (batches: %d, messages: %d)", totals.Batches, totals.Messages), totals.CountFaults)
	report("wallets", fmt.Sprintf("top-ups equal balance, reserved and spent (wallets: %d)", totals.Wallets), totals.WalletFaults)
	return nil
}
