import { computed, onScopeDispose, reactive, ref, shallowReactive, shallowRef, watch, type Ref } from 'vue'
import { got, ApiError, type Page } from '@/api/client'

const pollEvery = 1000
const pageSize = 20

export interface Query<Data> {
  data?: Data
  error?: ApiError
  loading: boolean
  reload: () => void
}

/**
 * Loads data, and again whenever something that `load` reads before its first await changes. The last data stays on
 * show meanwhile, and an answer that was overtaken is dropped. It polls for as long as `live` says so. After too
 * many requests it waits as the server says, and loads again by itself.
 */
export function useQuery<Data>(load: () => Promise<Data>, live?: (data: Data) => boolean): Query<Data> {
  const round = ref(0)
  const query = shallowReactive<Query<Data>>({ loading: true, reload: () => round.value++ })
  let latest: Promise<Data> | undefined
  let timer: ReturnType<typeof setTimeout> | undefined
  let polling = false

  async function follow(answer: Promise<Data>): Promise<void> {
    clearTimeout(timer)
    latest = answer
    query.loading = !polling
    polling = false
    const outcome = await answer.then(
      (data) => ({ data, error: undefined }),
      (error: unknown) => ({ error: ApiError.of(error) }),
    )
    if (latest !== answer) return
    Object.assign(query, outcome, { loading: false })
    if (query.error?.wait) timer = setTimeout(poll, query.error.wait)
    else if (query.data && live?.(query.data)) timer = setTimeout(poll, pollEvery)
  }

  function poll(): void {
    polling = true
    query.reload()
  }

  // Vue would log the error of a bare promise as an error of the page.
  watch([() => ({ answer: load() }), round], ([{ answer }]) => void follow(answer), { immediate: true })
  onScopeDispose(() => {
    latest = undefined
    clearTimeout(timer)
  })
  return query
}

export interface Pages<Item> {
  query: Query<Page<Item>>
  items: Item[]
  /** The cursors of the pages from the second to this one. */
  trail: string[]
  /** How many items the whole list had when its first page was read. If it is capped there are more. */
  total?: { n: number; capped: boolean }
}

/** Pages through a list, from its start again whenever the filter changes. */
export function usePages<Item, Filter extends object>(
  filter: () => Filter,
  load: (query: Filter & { limit: number; cursor?: string; total: boolean }) => Promise<{ data?: Page<Item> }>,
  live?: (page: Page<Item>) => boolean,
): Pages<Item> {
  const trail = ref<string[]>([])
  const asked = computed(() => JSON.stringify(filter()))
  watch(asked, () => (trail.value = []), { flush: 'sync' })
  const query = useQuery(
    () =>
      got(load({ ...(JSON.parse(asked.value) as Filter), limit: pageSize, cursor: trail.value.at(-1), total: true })),
    live,
  )
  const total = computed<Pages<Item>['total']>((earlier) => {
    const page = query.data
    if (page?.total !== undefined) return { n: page.total, capped: Boolean(page.total_capped) }
    if (trail.value.length || query.loading) return earlier
    return page && !page.next_cursor ? { n: page.items.length, capped: false } : undefined
  })
  return reactive({ query, trail, total, items: computed(() => query.data?.items ?? []) }) as Pages<Item>
}

export const noFilter = (): object => ({})

/** Follows a value once it has stopped changing, as between keystrokes. */
export function useSettled<Value>(source: () => Value, after = 250): Readonly<Ref<Value>> {
  const settled = shallowRef(source())
  watch(source, (value, _, onCleanup) => {
    const timer = setTimeout(() => (settled.value = value), after)
    onCleanup(() => clearTimeout(timer))
  })
  return settled
}
