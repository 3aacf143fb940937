package deliveryapi

import (
	"context"
	"io"
	"maps"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/consent"
)

var errPhoneRequired = problem.Define(problem.Invalid, "phone_required", "give the phone number or the customer whose record it is", "请指定要查询的手机号或客户")

var consentRecordLabels = sheet.Glossary{
	"event":       {"Event", "事件"},
	"source":      {"Source", "来源"},
	"recorded_at": {"Recorded", "记录时间"},

	"event=consent":        {"Agreed", "同意接收"},
	"event=refusal":        {"Refused", "拒绝接收"},
	"event=opt_out":        {"Opted out", "退订"},
	"event=opt_out_lifted": {"Opt-out lifted", "解除退订"},
	"event=text":           {"Text sent", "发送短信"},
	"event=receipt":        {"Receipt", "回执"},
	"event=reply":          {"Reply", "回复"},

	"source=merchant": {"Added to the blacklist by the merchant", "商户加入黑名单"},
	"source=reply":    {"By reply", "短信回复"},
	"source=provider": {"Reported by the provider", "服务商报告"},
	"source=import":   {"From imported data", "导入的数据"},
	"source=erased":   {"Kept from an erased customer", "删除客户时保留"},
}

type consentRecordInput struct {
	page.Request
	PersonFilter
}

type exportConsentRecordInput struct {
	rest.ExportOptions
	PersonFilter
}

func (h *handlers) consentRecordRoutes() {
	list := rest.Operation("GET /consent-record", "get-number-consent-record", "Get a number's consent record",
		http.StatusOK, access.ReadCustomers, access.ReadCampaigns).
		WithDescription("Each consent, text, receipt, reply and opt-out of one number, oldest first. Give phone or customer_id.")
	rest.Route(h.router, list, h.getConsentRecord)

	export := h.router.ExportOperation("GET /consent-record/export", "export-number-consent-record", "Export a number's consent record",
		access.ReadCustomers, access.ReadCampaigns, access.Export, access.ReadPhones)
	export.RejectUnknownQueryParameters = false // Programs may rely on this export ignoring unknown parameters.
	rest.RawRoute(h.router, export, h.exportConsentRecord)
}

func (h *handlers) getConsentRecord(ctx context.Context, c rest.Caller, in *consentRecordInput) (page.Of[consent.RecordEntry], error) {
	_, record, err := h.consentRecord(ctx, c, in.PersonFilter)
	if err != nil {
		return page.Of[consent.RecordEntry]{}, err
	}
	return record.Page(in.Request)
}

func (h *handlers) exportConsentRecord(ctx context.Context, c rest.Caller, in *exportConsentRecordInput) (*huma.StreamResponse, error) {
	number, record, err := h.consentRecord(ctx, c, in.PersonFilter)
	if err != nil {
		return nil, err
	}
	zone, err := time.LoadLocation(c.Merchant.Timezone)
	if err != nil {
		return nil, err
	}
	labels := maps.Clone(messageLabels)
	maps.Copy(labels, consentRecordLabels)
	return h.router.Export(ctx, c, in.ExportOptions, "consent-record", func(out io.Writer) error { return record.Export(number, zone, in.SheetFormat(labels), out) })
}

func (h *handlers) consentRecord(ctx context.Context, c rest.Caller, of PersonFilter) (phone.Number, consent.Record, error) {
	number, err := h.resolveNumber(ctx, c, of)
	if err != nil {
		return "", nil, err
	}
	if number == "" {
		return "", nil, errPhoneRequired.New().At("phone")
	}
	record, err := h.Delivery.Consent.Record(ctx, c.Merchant.ID, number, h.Delivery.Messages)
	return number, record, err
}
