import type { Entries } from '.'

export const templates = {
  templates: {
    one: ['Template', '短信模板'],
    hint: [
      'An edit makes a new version, and a launched campaign keeps the one that it had.',
      '每次修改都会生成新版本，已启动的活动不受影响。',
    ],
    empty: ['No templates yet. Write what your customers will read.', '还没有模板。先写好客户将收到的内容吧。'],
    new: ['New template', '新建模板'],
    edit: ['Edit the template', '编辑模板'],
    deleteAsk: [
      'Delete “{name}”? Drafts that use it will need another template.',
      '确定删除“{name}”吗？使用它的草稿需要另选模板。',
    ],
    keptBy: [
      'Saved. These scheduled campaigns keep the old text: {names}. To send the new one, edit and launch them again.',
      '已保存。以下定时活动仍使用修改前的内容：{names}。如需发送新内容，请编辑活动并重新启动。',
    ],
    version: ['Version', '版本'],
    signature: ['Signature', '签名'],
    signatureHint: ['Your brand, no brackets', '品牌名，无需括号'],
    marketing: ['Marketing', '营销'],
    marketingHint: [
      'Keeps to the send window and the caps, and ends with how to opt out.',
      '受发送时段和频控限制，末尾自动添加退订方式。',
    ],
    notice: ['Notice', '通知'],
    noticeHint: ['Such as an order’s progress. It goes out at any hour.', '如订单、物流通知，不受发送时段限制。'],
    code: ['Code', '验证码'],
    codeHint: [
      'For your own systems to send singly, ahead of everything else.',
      '由您的系统通过 API 单条发送，优先级最高。',
    ],
    bodyHint: [
      'A customer who lacks a value is left out, unless you give a default: {example}',
      '缺少变量值的客户会被拦截，除非设置默认值：{example}',
    ],
    friend: ['friend', '顾客'],
    insert: ['Insert', '插入变量'],
    preview: ['Preview', '短信预览'],
    previewIdle: ['The message will show here.', '短信内容将显示在这里。'],
    length: ['{n} characters', '{n} 字'],
    varies: ['The length depends on each customer’s {fields}.', '实际字数随每位客户的 {fields} 而变。'],
  },
  warnings: {
    title: ['Mainland providers may refuse this', '国内服务商可能驳回此内容'],
    meant: ['{word} (did you mean {meant}?)', '{word}（是否应为 {meant}？）'],
    unknown_field: [
      'No customer has this field, so only a value sent with the message can fill it',
      '客户资料中没有此字段，只能在单条发送时传入',
    ],
    not_a_variable: ['Not a variable, so it goes out as written', '不是变量，将原样发出'],
    opt_out_in_notice: [
      'Only marketing should offer a way out, and those who took it are not sent this',
      '只有营销短信应带退订方式，已退订的号码不会收到此短信',
    ],
    no_opt_out: ['Marketing should say how to opt out, as with', '营销短信应说明退订方式，如'],
    mistakes: ['Check the variables', '请检查变量'],
    found: ['{subject}: {words}', '{subject}：{words}'],
    link: ['A link, which must be filed with carriers', '链接（须向运营商报备）'],
    payment_chasing: ['Chasing payment', '催款'],
    win_back: ['Winning users back', '用户召回'],
    acquisition: ['Recruiting users', '用户拉新'],
    loan: ['Loans', '贷款'],
    finance: ['Finance', '金融'],
    prize: ['Prizes', '抽奖中奖'],
    points_redemption: ['Redeeming points', '积分兑换'],
    coupon: ['Coupons', '优惠券推广'],
  },
} satisfies Entries
