import type { Entries } from '.'

export const consent = {
  source: {
    import: ['Imported data', '导入的数据'],
    api: ['Added singly', '单独添加'],
    merchant: ['Added by the merchant', '商户添加'],
    reply: ['Opted out by SMS', '短信退订'],
    provider: ['Opted out at the provider', '服务商报告退订'],
    erased: ['Kept from an erased customer', '删除客户时保留'],
    dead: ['Repeatedly a dead number', '多次确认为空号'],
  },
  consent: {
    given: ['Agreed to marketing', '已同意接收营销短信'],
    refused: ['Refused: gets no marketing', '已拒绝：不接收营销短信'],
    unrecorded: ['No consent is recorded', '未记录授权'],
    record: ['Record consent', '登记授权'],
    answer: ['Their answer', '客户的意愿'],
    yes: ['Agrees', '同意'],
    no: ['Refuses', '拒绝'],
    how: ['How', '方式'],
    when: ['When', '时间'],
    blankIfUnknown: ['Leave it blank if you do not know.', '不清楚请留空。'],
    staysRefused: [
      'This consent is older than their refusal, or was recorded before it. If they have agreed since, say when.',
      '该授权早于客户的拒绝，或在拒绝之前已登记过。如客户此后重新同意，请填写同意的时间。',
    ],
    staysBlocked: [
      'The number stays on the blacklist until you take it off.',
      '在您将其移出之前，该号码仍在黑名单中。',
    ],
  },
  record: {
    title: ['Consent record', '授权与发送记录'],
    hint: [
      'Each consent, text, receipt, reply and opt-out. It is what a carrier asks for after a complaint.',
      '该号码的每次授权、短信、回执、回复和退订。遇到投诉时，可提供给运营商。',
    ],
    empty: ['Nothing is recorded of this number.', '该号码没有任何记录。'],
    event: ['Event', '事件'],
    noTime: ['Time not known', '时间不详'],
    recorded: ['Recorded {at}', '记录于 {at}'],
    consent: ['Agreed', '同意接收'],
    refusal: ['Refused', '拒绝接收'],
    opt_out: ['Opted out', '退订'],
    opt_out_lifted: ['Opt-out lifted', '解除退订'],
    text: ['Text sent', '发送短信'],
    receipt: ['Receipt', '回执'],
    reply: ['Reply', '回复'],
    onlyArchived: ['Nothing has been sent lately.', '近期没有给该客户发过短信。'],
    archived: ['Archived messages', '已归档的短信'],
  },
  blacklist: {
    kept: [
      'This number was on the blacklist already. Its entry keeps its reason, and never blocks less.',
      '该号码已在黑名单中。原有原因保持不变，拦截范围不会缩小。',
    ],
    hint: [
      'These numbers are left out at the moment of sending, whichever segment they are in. An erased customer’s opt-out is not listed, but still blocks: search for the whole number.',
      '无论属于哪个人群，这些号码都会在发送时被拦截。已删除客户的退订不在列表中显示，但仍然有效，可按完整号码查询。',
    ],
    empty: [
      'No number is listed. Whoever replies R or STOP joins it by themselves.',
      '列表中没有号码。回复 R 或 TD 的客户会自动加入。',
    ],
    add: ['Add to blacklist', '加入黑名单'],
    import: ['Import a list', '导入名单'],
    imported: [
      'Added: {added}. Already listed: {already}. Skipped, as they have not refused: {skipped}. Rejected: {rejected}.',
      '新增 {added} 个，已存在 {already} 个，因未退订而跳过 {skipped} 个，未导入 {rejected} 个。',
    ],
    scope: ['Blocks', '拦截范围'],
    source: ['Source', '来源'],
    marketing: ['Marketing only', '仅营销短信'],
    all: ['Every message', '全部短信'],
    marketingBlocked: ['On the blacklist: gets no marketing', '已在黑名单：不接收营销短信'],
    allBlocked: ['On the blacklist: gets no messages', '已在黑名单：不接收任何短信'],
    removeAsk: [
      'Take {phone} off the blacklist? Do so only if they have agreed to hear from you again.',
      '确定将 {phone} 移出黑名单吗？请确认对方已同意再次接收短信。',
    ],
  },
  inbox: {
    hint: [
      'What people have replied. An opt-out joins the blacklist by itself.',
      '客户的短信回复。退订的号码会自动加入黑名单。',
    ],
    adminHint: [
      'Replies on the platform’s channels that belong to no merchant.',
      '平台通道收到的、无法归属到任何商户的回复。',
    ],
    empty: ['No replies yet.', '还没有回复。'],
    optOut: ['Opt-out', '退订'],
    unclear: ['May be a refusal', '可能是拒收'],
    waiting: [
      '{n} reply may be a refusal. Its sender gets no marketing until you settle it. | {n} replies may be refusals. Their senders get no marketing until you settle them.',
      '有 {n} 条回复可能是拒收。确认之前，不会向这些号码发送营销短信。',
    ],
    onlyWaiting: ['Only those that wait', '只看待确认'],
    held: ['Gets no marketing until their reply is settled in the inbox', '在“客户回复”中确认之前，不接收营销短信'],
    settleOut: ['Opt out', '退订'],
    settleIn: ['Not a refusal', '不是拒收'],
  },
} satisfies Entries
