import { Avatar, ChatLineSquare, Money, Monitor, Operation, Setting, Shop } from '@element-plus/icons-vue'
import type { Component } from 'vue'
import type { Key } from '@/i18n'

interface MenuGroup {
  title: Key
  icon: Component
  /** The router gives each page's title, and the scope that it needs. */
  paths: string[]
}

/** One group for each job, with the most used pages first. A group in which a user may open nothing is left out. */
export const menu: MenuGroup[] = [
  {
    title: 'nav.marketing',
    icon: ChatLineSquare,
    paths: ['/campaigns', '/templates', '/messages', '/inbox', '/assets'],
  },
  { title: 'nav.audience', icon: Avatar, paths: ['/customers', '/segments', '/imports', '/blacklist', '/attributes'] },
  {
    title: 'nav.collect',
    icon: Money,
    paths: ['/aging', '/receivables', '/debtors', '/digests', '/book-imports', '/staff', '/chasing'],
  },
  { title: 'nav.account', icon: Setting, paths: ['/wallet', '/channels', '/settings', '/users', '/keys'] },
  { title: 'nav.monitoring', icon: Monitor, paths: ['/alerts', '/jobs', '/audit', '/archive'] },

  {
    title: 'nav.business',
    icon: Shop,
    paths: ['/admin/merchants', '/admin/reviews', '/admin/channels', '/admin/inbox'],
  },
  {
    title: 'nav.monitoring',
    icon: Monitor,
    paths: ['/admin/alerts', '/admin/nodes', '/admin/jobs', '/admin/dead-work', '/admin/audit'],
  },
  { title: 'nav.configuration', icon: Operation, paths: ['/admin/settings', '/admin/flow-control', '/admin/holidays'] },
]
