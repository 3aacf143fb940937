import { computed } from 'vue'
import { api, got, type Schemas } from '@/api/client'
import { useQuery, type Query } from '@/composables/query'
import { can, type Scope } from '@/session'

export type Job = Schemas['Job']
export type Kind = Schemas['JobKind']

export const repeatKind = 'campaign.repeat'

/** The path of the jobs that this user sees, in the API and in the console. */
export const area = computed(() => (can('platform:administer') ? '/admin/jobs' : '/jobs'))

export function useKinds(): Query<Kind[]> {
  return useQuery(async () => (await got(api.GET(`${area.value}/kinds`))).items)
}

export function kindOf(kinds: Query<Kind[]>, job: Job): Kind | undefined {
  return kinds.data?.find((kind) => kind.name === job.kind)
}

export function mayChange(kind: Kind | undefined): boolean {
  if (!kind || kind.fixed) return false
  return can('platform:administer') || (can('jobs:write') && (!kind.scope || can(kind.scope as Scope)))
}

const soon = 120_000

/** Whether the job's state may change soon, so that its page should poll. */
export function isMoving(job: Job): boolean {
  return job.state === 'running' || Date.parse(job.next_times[0] ?? '') < Date.now() + soon
}

export function campaignOf(job: Job): string | undefined {
  const id = job.argument.campaign_id
  return typeof id === 'string' ? id : undefined
}

export async function drafts(): Promise<Schemas['Campaign'][]> {
  const items: Schemas['Campaign'][] = []
  let cursor: string | undefined
  do {
    const page = await got(api.GET('/campaigns', { params: { query: { state: 'draft', limit: 1000, cursor } } }))
    items.push(...page.items)
    cursor = page.next_cursor
  } while (cursor)
  return items
}
