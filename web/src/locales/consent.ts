import type { Entries } from '.'

export const consent = {
  source: {
    import: ['Import', '文件导入'],
    api: ['Added singly', '单独添加'],
    merchant: ['Added by you', '商户添加'],
    reply: ['Opted out by SMS', '短信退订'],
    provider: ['Opted out at the provider', '服务商报告退订'],
    dead: ['Repeatedly a dead number', '多次确认为空号'],
  },
  blacklist: {
    hint: [
      'These numbers are left out at the moment of sending, whichever segment they are in.',
      '无论属于哪个人群，这些号码都会在发送时被拦截。',
    ],
    empty: [
      'The blacklist is empty. Whoever replies R or STOP joins it by themselves.',
      '黑名单为空。回复 R 或 TD 的客户会自动加入。',
    ],
    add: ['Add to blacklist', '加入黑名单'],
    import: ['Import a list', '导入名单'],
    imported: [
      'Added: {added}. Already listed: {already}. Rejected: {rejected}.',
      '新增 {added} 个，已存在 {already} 个，未导入 {rejected} 个。',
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
  },
} satisfies Entries
