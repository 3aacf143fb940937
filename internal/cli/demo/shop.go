package demo

import (
	"bytes"
	"context"
	"net/url"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/cli/client"
	"github.com/hongyan-sms/hongyan/internal/domain/date"
)

// The shop's channels, by their index in sampleChannels.
const (
	mainChannel = iota
	spareChannel
)

var (
	sampleChannels = []struct {
		name, price string
		loss        float64
	}{{"华东主通道（模拟）", "0.045", 0.04}, {"备用通道（模拟）", "0.038", 0.13}}

	sampleSegments = []struct{ name, rule string }{
		{"全部客户", "true"},
		{"会员", `"会员" in tags`},
		{"绿茶爱好者", `"绿茶" in tags`},
		{"普洱爱好者", `"普洱" in tags`},
		{"沪杭门店", `城市 in ["上海", "杭州"]`},
		{"高积分或近期购买的会员", `"会员" in tags && (积分 >= 2000 || 0 <= days_since(最近购买) <= 60)`},
		{"沉睡客户", `days_since(最近购买) > 180`},
	}
)

type plannedCampaign struct {
	daysAgo, hour, channel int
	name, segment, text    string
	withPoster             bool
}

// The three campaigns to members 13 and 12 days ago come within 24 hours, so the last meets the frequency cap.
var (
	pastCampaigns = []plannedCampaign{
		{28, 10, mainChannel, "新会员见面礼", "会员", "${name}您好，20元见面礼已放入您的账户，七天内到店可用", false},
		{25, 15, spareChannel, "周末品茶会邀请", "沪杭门店", "${name}您好，本周六下午两点${城市}店举办品茶会，诚邀您参加", false},
		{22, 19, mainChannel, "龙井新茶预订", "绿茶爱好者", "${name|茶友}您好，西湖龙井开始预订，会员享九折", true},
		{19, 11, spareChannel, "老朋友回店礼", "沉睡客户", "${name|茶友}您好，好久不见，到店即赠试饮装一份", false},
		{16, 14, mainChannel, "十二周年店庆", "全部客户", "茶铺十二周年，全场满300减50，到店还可抽取紫砂壶一把。活动只有三天，各门店与线上商城同步进行，欢迎带朋友来喝茶", true},
		{13, 16, mainChannel, "会员日预告", "会员", "${name|茶友}您好，明天是会员日，全场积分双倍", false},
		{12, 10, mainChannel, "普洱会员日专场", "普洱爱好者", "${name|茶友}您好，陈年普洱今日八五折", false},
		{12, 15, spareChannel, "会员日最后五小时", "会员", "${name|茶友}您好，双倍积分今晚八点结束", false},
		{8, 20, mainChannel, "积分到期提醒", "高积分或近期购买的会员", "${name}您好，您的${积分}积分将于月底到期，可到店兑换茶具", false},
		{5, 12, spareChannel, "茶具上新", "沪杭门店", "景德镇手作茶具已到${城市}店，欢迎来挑", false},
		{3, 9, mainChannel, "免运费周", "全部客户", "${name|茶友}您好，本周线上下单全部免运费", false},
		{1, 18, mainChannel, "礼盒提前购", "会员", "${name|茶友}您好，节日礼盒开始预订，会员可免费刻字", true},
	}
	nextCampaign = plannedCampaign{name: "新茶尝鲜周", segment: "绿茶爱好者", text: "${name|茶友}您好，新茶已到${城市}店，本周可免费试饮", withPoster: true}
)

// setUp gives the shop what it had a month ago.
func (h *history) setUp(ctx context.Context) (err error) {
	h.members = sampleMembers(h.clock.now())
	h.segments = map[string]string{}
	options := url.Values{
		"wait": {"true"}, "filename": {"门店会员.csv"}, "consent_source": {"门店登记"}, "consent_at": {date.In(h.clock.now(), h.shop.Timezone).String()},
	}
	if _, err := h.api.StartImport(ctx, options, bytes.NewReader(sampleFile(h.members))); err != nil {
		return err
	}
	for _, segment := range sampleSegments {
		h.segments[segment.name], err = h.api.Create(ctx, "/segments", client.Object{"name": segment.name, "rule": segment.rule})
		if err != nil {
			return err
		}
	}
	for priority, channel := range sampleChannels {
		if err := h.addChannel(ctx, channel.name, channel.price, priority, channel.loss); err != nil {
			return err
		}
	}
	h.notice, err = h.addTemplate(ctx, "发货通知", "notice", "${name|茶友}您好，您的订单${number}已发货")
	if err != nil {
		return err
	}
	h.code, err = h.addTemplate(ctx, "登录验证码", "code", "您的验证码是${number}，五分钟内有效")
	if err != nil {
		return err
	}
	poster, err := h.node.Assets.Add(ctx, h.shop.ID, "茶山海报.png", ownerName, bytes.NewReader(drawPoster()))
	h.poster = poster.ID.String()
	return err
}

func (h *history) addChannel(ctx context.Context, name, price string, priority int, loss float64) error {
	made, err := client.Call[struct{ ID string }](ctx, h.api, "POST /channels", client.Object{
		"name": name, "kind": app.DemoChannel, "price": price, "priority": priority, "config": client.Object{"loss": int(1000 * loss)},
	})
	h.channels = append(h.channels, made.ID)
	return err
}

func (h *history) addTemplate(ctx context.Context, name, kind, text string) (string, error) {
	return h.api.Create(ctx, "/templates", client.Object{"name": name, "kind": kind, "signature": shopName, "body": text})
}

// createDraft returns the campaign's path.
func (h *history) createDraft(ctx context.Context, plan plannedCampaign) (string, error) {
	template, err := h.addTemplate(ctx, plan.name, "marketing", plan.text)
	if err != nil {
		return "", err
	}
	id, err := h.api.Create(ctx, "/campaigns", client.Object{
		"name": plan.name, "template_id": template,
		"segment_ids": []string{h.segments[plan.segment]}, "channel_ids": []string{h.channels[plan.channel]},
	})
	if err == nil && plan.withPoster {
		err = h.api.Do(ctx, "PUT /campaigns/"+id+"/assets/"+h.poster, nil)
	}
	return "/campaigns/" + id, err
}
