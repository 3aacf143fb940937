import { reactive, watch } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import { can } from '@/session'

/** Keeps a page's filters in its address, so that a link or the back button brings them again. */
export function useFilters<Name extends string>(...names: Name[]): Record<Name, string | undefined> {
  const route = useRoute()
  const router = useRouter()
  const inAddress = (): object => Object.fromEntries(names.map((name) => [name, route.query[name]?.toString()]))
  const filters = reactive(inAddress()) as Record<string, string | undefined>
  const page = route.path
  watch(inAddress, (now) => route.path === page && Object.assign(filters, now))
  watch(filters, () => {
    void router.replace({ query: Object.fromEntries(Object.entries(filters).filter(([, value]) => value)) })
  })
  return filters
}

/** Reads a box that takes a whole number, a masked one, or its last digits. */
export function phoneFilter(typed = ''): { phone?: string; last_digits?: string } {
  const digits = typed
    .normalize('NFKC')
    .replaceAll(/[\s()-]/g, '')
    .replace(/^\+?\d*[*x×•·]+(?=\d+$)/i, '')
  // Eight digits or more may be a whole number. A search by last digits finds that too, unless it has a trunk prefix.
  const isEnd = /^\d{1,7}$/.test(digits) || (can('phones:read') && /^[1-9]\d{7,9}$/.test(digits))
  return isEnd ? { last_digits: digits } : { phone: typed }
}
