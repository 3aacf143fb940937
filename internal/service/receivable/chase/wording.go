package chase

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/risk"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// phrases holds the texts of digests in one language.
type phrases struct {
	subjects, openings, risks                      map[string]string
	days                                           func(int64) string
	line, comma                                    string
	overdue, dueToday, dueIn                       string
	usuallyLate, usuallyOnTime, disputed, promised string
	more, total, fresh, aged, link                 string
	waiting, scanJob                               string
}

var english = phrases{
	subjects: map[string]string{reminder: "Receivables to chase, %s", escalation: "Escalated receivables, %s", staleData: "The receivables are out of date, %s"},
	openings: map[string]string{
		reminder:   "%s, these are yours to chase:",
		escalation: "%s, nobody has moved these, so they come to you:",
		staleData:  "%s, please import the receivables again. Until then nothing escalates, and paid invoices may be chased.",
	},
	risks: map[string]string{risk.High: "High", risk.Medium: "Medium", risk.Low: "Low"},
	days: func(n int64) string {
		if n == 1 {
			return "1 day"
		}
		return fmt.Sprint(n, " days")
	},
	line: "%d. [%s] %s, %s: %s %s, %s", comma: "; ",
	overdue: "%s overdue", dueToday: "due today", dueIn: "due in %s",
	usuallyLate: "usually pays %s late; this is %d", usuallyOnTime: "usually pays on time", disputed: "disputed", promised: "promised for %s",
	more: "And %d more.", total: "Total of %d: %s", fresh: "Data as of %s.", aged: "Data as of %s, %s old.",
	link:    "Acknowledge, add a note or record a promise: %s",
	waiting: "A digest is waiting for you. Please ask finance, or sign in to read it.", scanJob: "Scan receivables",
}

var chinese = phrases{
	subjects: map[string]string{reminder: "应收账款提醒 %s", escalation: "应收账款升级提醒 %s", staleData: "应收数据已过期 %s"},
	openings: map[string]string{
		reminder:   "%s，以下款项请您跟进：",
		escalation: "%s，以下款项长期无人跟进，现升级给您：",
		staleData:  "%s，请重新导入应收数据。导入之前暂停升级，已回款的账单仍可能被提醒。",
	},
	risks: map[string]string{risk.High: "高", risk.Medium: "中", risk.Low: "低"},
	days:  func(n int64) string { return fmt.Sprint(n, " 天") },
	line:  "%d. [%s] %s，%s：%s %s，%s", comma: "；",
	overdue: "逾期 %s", dueToday: "今天到期", dueIn: "%s后到期",
	usuallyLate: "通常晚付 %s，本次已 %d 天", usuallyOnTime: "通常按时付款", disputed: "有争议", promised: "曾承诺 %s 付款",
	more: "另有 %d 笔。", total: "共 %d 笔，合计 %s", fresh: "数据截至 %s。", aged: "数据截至 %s，已是 %s前。",
	link:    "确认、备注或登记承诺付款：%s",
	waiting: "您有一份工作提醒待查看，请登录系统或联系财务。", scanJob: "扫描应收账款",
}

func phrasesIn(language string) *phrases {
	if language == string(problem.Chinese) {
		return &chinese
	}
	return &english
}

func (w *phrases) subject(digest store.Digest) string {
	return fmt.Sprintf(w.subjects[digest.Type], digest.Date)
}

func (w *phrases) text(digest store.Digest, to *store.Person, c content, maxLines int) string {
	lines := []string{w.subject(digest), fmt.Sprintf(w.openings[digest.Type], oneLine(cmp.Or(to.Name, to.Code)))}
	for i, it := range c.items[:min(len(c.items), maxLines)] {
		number := strings.TrimSuffix(it.Number+"/"+it.Instalment, "/")
		lines = append(lines, fmt.Sprintf(w.line, i+1, w.risks[it.Risk], oneLine(it.Customer), oneLine(number), it.OpenAmount, it.Currency, w.remarks(it)))
	}
	if len(c.items) > maxLines {
		lines = append(lines, fmt.Sprintf(w.more, len(c.items)-maxLines))
	}
	if len(c.items) > 0 {
		sums := xslices.Map(c.totals, func(t store.DigestTotal) string { return t.Amount + " " + t.Currency })
		lines = append(lines, fmt.Sprintf(w.total, len(c.items), strings.Join(sums, w.comma)))
	}
	age := fmt.Sprintf(w.fresh, digest.AsOf)
	if digest.AsOf < digest.Date {
		age = fmt.Sprintf(w.aged, digest.AsOf, w.days(int64(digest.Date-digest.AsOf)))
	}
	return strings.Join(append(lines, age), "\n")
}

func (w *phrases) remarks(it DigestItem) string {
	var remarks []string
	switch days := int64(it.DaysOverdue); {
	case days > 0:
		remarks = []string{fmt.Sprintf(w.overdue, w.days(days))}
	case days == 0:
		remarks = []string{w.dueToday}
	default:
		remarks = []string{fmt.Sprintf(w.dueIn, w.days(-days))}
	}
	switch {
	case it.UsualDaysLate == nil || it.DaysOverdue <= 0:
	case *it.UsualDaysLate > 0:
		remarks = append(remarks, fmt.Sprintf(w.usuallyLate, w.days(*it.UsualDaysLate), it.DaysOverdue))
	default:
		remarks = append(remarks, w.usuallyOnTime)
	}
	if it.PromisedDate != "" {
		remarks = append(remarks, fmt.Sprintf(w.promised, it.PromisedDate))
	}
	if it.Disputed {
		remarks = append(remarks, w.disputed)
	}
	return strings.Join(remarks, w.comma)
}

// oneLine keeps a name from adding lines of its own.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
