package api

import (
	"context"
	"net/http"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
)

// ArchiveSettings says what is archived, and when.
type ArchiveSettings struct {
	InactiveCustomerDays int `json:"inactive_customer_days" doc:"After how many days an inactive customer is archived. 0 for never."`
	ArchiveAfterDays     int `json:"archive_after_days" doc:"After how many days messages are archived. The operator sets it."`
	RetentionDays        int `json:"retention_days" doc:"At what age archived messages are deleted. 0 for never. The operator sets it."`
}

// ArchiveSettingsChange changes what a merchant may set. What it leaves out stays as it is.
type ArchiveSettingsChange struct {
	InactiveCustomerDays *int `json:"inactive_customer_days,omitempty" doc:"30 to 3,650, or 0 for never."`
}

type listArchivedCustomers struct {
	page.Request
	Phone string `query:"phone" doc:"In any spelling."`
	Name  string `query:"name" maxLength:"200" doc:"A part of the name. It needs the scope phones:read."`
}

func (s *server) messageArchiveRoutes() {
	route(s, operation("GET /archive/messages", "list-archived-messages", "List archived messages", http.StatusOK, access.ReadCampaigns), s.listArchivedMessages)
	rawRoute(s, s.exportOperation("GET /archive/messages/export", "export-archived-messages", "Export archived messages", access.ReadCampaigns, access.Export, access.ReadPhones),
		s.exportArchivedMessages)
}

func (s *server) customerArchiveRoutes() {
	route(s, operation("GET /archive/customers", "list-archived-customers", "List archived customers", http.StatusOK, access.ReadCustomers), s.listArchivedCustomers)
	route(s, operation("POST /archive/customers/{id}/restore", "restore-customer", "Restore a customer", http.StatusOK, access.WriteCustomers),
		onID(s.Customer.Directory.Restore))
	route(s, operation("GET /archive/settings", "get-archive-settings", "Get the archive settings", http.StatusOK, access.ReadCampaigns),
		func(ctx context.Context, c caller, _ *struct{}) (ArchiveSettings, error) {
			return s.archiveSettings(ctx, c)
		})
	route(s, operation("PATCH /archive/settings", "change-archive-settings", "Change the archive settings", http.StatusOK, access.WriteSettings),
		func(ctx context.Context, c caller, in *withBody[ArchiveSettingsChange]) (ArchiveSettings, error) {
			if days := in.Body.InactiveCustomerDays; days != nil {
				if err := s.Customer.Inactive.SetDays(ctx, c.Merchant.ID, *days); err != nil {
					return ArchiveSettings{}, problem.In("inactive_customer_days", err)
				}
			}
			return s.archiveSettings(ctx, c)
		})
}

func (s *server) archiveSettings(ctx context.Context, c caller) (ArchiveSettings, error) {
	days, err := s.Customer.Inactive.Days(ctx, c.Merchant.ID)
	platform := s.Settings()
	return ArchiveSettings{InactiveCustomerDays: days, ArchiveAfterDays: platform.ArchiveAfterDays, RetentionDays: platform.RetentionDays}, err
}

func (s *server) listArchivedMessages(ctx context.Context, c caller, in *logQuery) (page.Of[message.Message], error) {
	return s.searchLog(ctx, c, in, s.Delivery.Messages.ListArchived)
}

func (s *server) listArchivedCustomers(ctx context.Context, c caller, in *listArchivedCustomers) (listed page.Of[directory.Customer], err error) {
	if in.Name != "" && !c.Scopes.Has(access.ReadPhones) { // A name may hold a number.
		return listed, blindText("name")
	}
	number, err := c.optionalPhone(in.Phone)
	if err != nil {
		return listed, err
	}
	return s.Customer.Directory.Archived(ctx, c.Merchant.ID, directory.ArchiveFilter{Phone: number, Name: in.Name}, in.Request)
}
