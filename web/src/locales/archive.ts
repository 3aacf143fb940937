import type { Entries } from '.'

export const archive = {
  archive: {
    hint: [
      'Messages and their campaigns move here after {n} day. | Messages and their campaigns move here after {n} days.',
      '短信及其活动在 {n} 天后移入归档。',
    ],
    keptForEver: ['They are kept for ever.', '归档内容永久保留。'],
    keptFor: [
      'Messages are deleted when they are {n} day old. | Messages are deleted when they are {n} days old.',
      '短信满 {n} 天后删除。',
    ],
    messages: ['Messages', '短信'],
    campaigns: ['Campaigns', '活动'],
    customers: ['Customers', '客户'],
    noMessages: ['No message has been archived.', '还没有归档的短信。'],
    noCampaigns: ['No campaign has been archived.', '还没有归档的活动。'],
    noCustomers: ['No customer has been archived.', '还没有归档的客户。'],
    archivedAt: ['Archived', '归档时间'],
    inactiveOn: ['Archive inactive customers', '归档不活跃客户'],
    inactiveDays: ['Days without activity', '不活跃天数'],
    inactiveHint: [
      'A customer is inactive if for that long nothing about them was changed, they were sent no SMS, and they sent no reply. They leave every list and segment, keep their opt-out, and come back when restored or imported again.',
      '在此期间资料未变更、未收到短信且未回复的客户即为不活跃。他们将移出所有列表和人群，退订记录保留；恢复或重新导入后即可回到客户列表。',
    ],
    soonerAsk: [
      'Customers who have been inactive for {n} days will leave every list and segment, and get no campaigns.',
      '{n} 天不活跃的客户将移出所有列表和人群，不再收到活动短信。',
    ],
    restore: ['Restore', '恢复'],
    restored: ['The customer is back in your lists.', '客户已恢复。'],
  },
} satisfies Entries

export const archiveActions = {
  'restore-customer': ['Restored a customer', '恢复客户'],
  'change-archive-settings': ['Changed the archive settings', '修改归档设置'],
} satisfies Entries
