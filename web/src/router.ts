import { watch } from 'vue'
import {
  createRouter,
  createWebHistory,
  type RouteComponent,
  type RouteLocationNormalized,
  type RouteRecordRaw,
} from 'vue-router'
import { loadAllTexts, type Key } from '@/i18n'
import { can, session, sessionKnown, type Scope } from '@/session'

declare module 'vue-router' {
  interface RouteMeta {
    title?: Key
    needs?: Scope
    /** Whether the page is for those who are not signed in. */
    open?: boolean
  }
}

function page(
  path: string,
  title: Key,
  needs: Scope | undefined,
  component: () => Promise<RouteComponent>,
): RouteRecordRaw {
  return { path, component, props: true, meta: { title, needs } }
}

const inside = [
  page('', 'nav.dashboard', undefined, () => import('./pages/dashboard/DashboardPage.vue')),
  page('campaigns', 'nav.campaigns', 'campaigns:read', () => import('./pages/campaigns/CampaignsPage.vue')),
  page('campaigns/new', 'campaigns.new', 'campaigns:write', () => import('./pages/campaigns/CampaignWizard.vue')),
  page('campaigns/:id', 'nav.campaigns', 'campaigns:read', () => import('./pages/campaigns/CampaignPage.vue')),
  page('campaigns/:id/edit', 'campaigns.edit', 'campaigns:write', () => import('./pages/campaigns/CampaignWizard.vue')),
  page('templates', 'nav.templates', 'campaigns:read', () => import('./pages/templates/TemplatesPage.vue')),
  page('messages', 'nav.messages', 'campaigns:read', () => import('./pages/messages/MessagesPage.vue')),
  page('inbox', 'nav.inbox', 'campaigns:read', () => import('./pages/messages/InboxPage.vue')),
  page('assets', 'nav.assets', 'campaigns:read', () => import('./pages/assets/AssetsPage.vue')),
  page('customers', 'nav.customers', 'customers:read', () => import('./pages/customers/CustomersPage.vue')),
  page('customers/:id', 'nav.customers', 'customers:read', () => import('./pages/customers/CustomerPage.vue')),
  page('attributes', 'nav.attributes', 'customers:read', () => import('./pages/customers/AttributesPage.vue')),
  page('blacklist', 'nav.blacklist', 'customers:read', () => import('./pages/customers/BlacklistPage.vue')),
  page('imports', 'nav.imports', 'customers:read', () => import('./pages/imports/ImportsPage.vue')),
  page('imports/new', 'imports.new', 'customers:write', () => import('./pages/imports/ImportWizard.vue')),
  page('imports/:id', 'nav.imports', 'customers:read', () => import('./pages/imports/ImportPage.vue')),
  page('segments', 'nav.segments', 'customers:read', () => import('./pages/segments/SegmentsPage.vue')),
  page('segments/new', 'segments.new', 'customers:write', () => import('./pages/segments/SegmentPage.vue')),
  page('segments/:id', 'nav.segments', 'customers:read', () => import('./pages/segments/SegmentPage.vue')),
  page('channels', 'nav.channels', 'campaigns:read', () => import('./pages/channels/ChannelsPage.vue')),
  page('wallet', 'nav.wallet', 'campaigns:read', () => import('./pages/wallet/WalletPage.vue')),
  page('settings', 'nav.settings', 'campaigns:read', () => import('./pages/settings/SettingsPage.vue')),
  page('users', 'nav.users', 'team:manage', () => import('./pages/settings/UsersPage.vue')),
  page('keys', 'nav.keys', 'team:manage', () => import('./pages/settings/KeysPage.vue')),
  page('audit', 'nav.audit', 'audit:read', () => import('./pages/settings/AuditPage.vue')),
  page('admin/merchants', 'nav.merchants', 'platform:administer', () => import('./pages/admin/MerchantsPage.vue')),
  page(
    'admin/flow-control',
    'nav.flowControl',
    'platform:administer',
    () => import('./pages/admin/FlowControlPage.vue'),
  ),
  page(
    'admin/merchants/:id/wallet',
    'nav.wallet',
    'platform:administer',
    () => import('./pages/wallet/MerchantWalletPage.vue'),
  ),
  page('admin/channels', 'nav.channels', 'platform:administer', () => import('./pages/channels/ChannelsPage.vue')),
  page('admin/inbox', 'nav.inbox', 'platform:administer', () => import('./pages/messages/InboxPage.vue')),
  page('admin/reviews', 'nav.reviews', 'platform:administer', () => import('./pages/admin/ReviewsPage.vue')),
  page('admin/audit', 'nav.audit', 'platform:administer', () => import('./pages/settings/AuditPage.vue')),
  page('jobs', 'nav.jobs', 'campaigns:read', () => import('./pages/jobs/JobsPage.vue')),
  page('jobs/:id', 'nav.jobs', 'campaigns:read', () => import('./pages/jobs/JobPage.vue')),
  page('admin/jobs', 'nav.jobs', 'platform:administer', () => import('./pages/jobs/JobsPage.vue')),
  page('admin/jobs/:id', 'nav.jobs', 'platform:administer', () => import('./pages/jobs/JobPage.vue')),
  page('admin/holidays', 'nav.holidays', 'platform:administer', () => import('./pages/jobs/HolidaysPage.vue')),
  page('admin/settings', 'nav.liveSettings', 'platform:administer', () => import('./pages/admin/LiveSettingsPage.vue')),
  page('admin/nodes', 'nav.nodes', 'platform:administer', () => import('./pages/admin/NodesPage.vue')),
  page('admin/dead-work', 'nav.deadWork', 'platform:administer', () => import('./pages/admin/DeadWorkPage.vue')),
  page('alerts', 'nav.alerts', 'campaigns:read', () => import('./pages/alerts/AlertsPage.vue')),
  page('admin/alerts', 'nav.alerts', 'platform:administer', () => import('./pages/alerts/AlertsPage.vue')),
  page('archive', 'nav.archive', 'campaigns:read', () => import('./pages/archive/ArchivePage.vue')),
  page('aging', 'nav.aging', 'receivables:read', () => import('./pages/receivables/AgingPage.vue')),
  page('receivables', 'nav.receivables', 'receivables:read', () => import('./pages/receivables/ReceivablesPage.vue')),
  page(
    'receivables/:id',
    'nav.receivables',
    'receivables:read',
    () => import('./pages/receivables/ReceivablePage.vue'),
  ),
  page('debtors', 'nav.debtors', 'receivables:read', () => import('./pages/receivables/DebtorsPage.vue')),
  page('staff', 'nav.staff', 'receivables:read', () => import('./pages/receivables/StaffPage.vue')),
  page('book-imports', 'nav.bookImports', 'receivables:read', () => import('./pages/book-imports/BookImportsPage.vue')),
  page('digests', 'nav.digests', 'receivables:read', () => import('./pages/chasing/DigestsPage.vue')),
  page('chasing', 'nav.chasing', 'receivables:read', () => import('./pages/chasing/PolicyPage.vue')),
  { path: ':unknown(.*)', component: () => import('./layout/NoPage.vue') },
]

export const router = createRouter({
  history: createWebHistory(),
  scrollBehavior: (to, from, saved) => saved ?? (to.path === from.path ? undefined : { top: 0 }),
  routes: [
    {
      path: '/sign-in',
      component: () => import('./pages/account/SignInPage.vue'),
      meta: { title: 'account.signIn', open: true },
    },
    {
      path: '/apply',
      component: () => import('./pages/account/ApplyPage.vue'),
      meta: { title: 'account.apply', open: true },
    },
    {
      path: '/digest',
      component: () => import('./pages/chasing/DigestLinkPage.vue'),
      meta: { title: 'nav.digests', open: true },
    },
    { path: '/welcome', component: () => import('./pages/account/LinkPage.vue'), meta: { open: true } },
    {
      path: '/application',
      component: () => import('./pages/account/ApplicationPage.vue'),
      meta: { title: 'account.apply' },
    },
    { path: '/', component: () => import('./layout/ConsoleShell.vue'), children: inside },
  ],
})

/** Where to send somebody who may not be on a page. */
function detour(to: RouteLocationNormalized): string | undefined {
  if (to.meta.open) return undefined
  if (!session.value) return to.path === '/' ? '/sign-in' : `/sign-in?next=${encodeURIComponent(to.fullPath)}`
  const waiting = ['applied', 'refused'].includes(session.value.merchant?.state ?? '')
  if (waiting !== (to.path === '/application')) return waiting ? '/application' : '/'
  return to.meta.needs && !can(to.meta.needs) ? '/' : undefined
}

router.beforeEach(async (to) => {
  await Promise.all([sessionKnown, to.path === '/' ? undefined : loadAllTexts()])
  return detour(to)
})

watch(session, () => {
  const here = router.currentRoute.value
  const elsewhere = here.matched.length > 0 && detour(here)
  if (elsewhere) void router.replace(elsewhere)
})

// After an upgrade the files of the pages that are not loaded yet have other names.
router.onError((error: unknown, to, from) => {
  if (error instanceof TypeError && from.matched.length > 0) location.assign(to.fullPath)
})
