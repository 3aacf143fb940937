import createClient from 'openapi-fetch'
import { shallowReactive, shallowRef, toRaw } from 'vue'
import type { components, paths } from '../../generated/api'
import { language, t } from '@/i18n'

export type Schemas = components['schemas']
type Routes = { [P in keyof paths as P extends `/api/v1${infer Rest}` ? Rest : never]: paths[P] }

export interface Page<Item> {
  items: Item[]
  next_cursor?: string
  total?: number
  total_capped?: boolean
}

const baseUrl = '/api/v1'

/** Who is signed in, or was when the login was lost. */
export const session = shallowRef<Schemas['Session']>()

/** A tab's login is lost when it ends, or when another user's replaces it in this browser. The tab then asks nothing. */
export const login = shallowReactive<{ lost?: 'ended' | 'replaced' }>({})

export function userOf(of = session.value): string {
  return `${of?.merchant?.id ?? ''}/${of?.user.id ?? ''}`
}

/** Adopts a session, unless the tab was opened by another user: their forms must not be saved under this login. */
export function resume(now: Schemas['Session']): boolean {
  login.lost = session.value && userOf(now) !== userOf() ? 'replaced' : undefined
  // Every query on show loads again when the session changes.
  if (!login.lost && JSON.stringify(now) !== JSON.stringify(session.value)) session.value = now
  return !login.lost
}

/** An error that the server answered, or a request that got no answer. */
export class ApiError extends Error {
  readonly code: string
  readonly field: string
  /** Set only where the fault is the server's, whose log then has the cause under it. */
  readonly traceId?: string
  /** The server's Retry-After in milliseconds, or 0. */
  readonly wait: number

  constructor(problem: Schemas['ProblemSummary'] & Partial<Schemas['Problem']>, wait = 0) {
    super(problem.detail)
    this.code = problem.code
    this.wait = wait
    this.field = problem.field ?? ''
    this.traceId = (problem.status ?? 0) >= 500 ? problem.trace_id : undefined
  }

  static of(error: unknown): ApiError {
    if (error instanceof ApiError) return error
    throw error
  }
}

function querySerializer(query: object): string {
  const pairs = Object.entries(query).flatMap(([name, value]: [string, unknown]) =>
    [value].flat().flatMap((item) => (item ? [[name, `${item as string}`]] : [])),
  )
  return new URLSearchParams(pairs).toString()
}

export const api = createClient<Routes>({ baseUrl, querySerializer })

api.use({
  onRequest({ request, schemaPath }) {
    // Read raw, so that the queries on show keep what they have.
    if (toRaw(login).lost && schemaPath !== '/session') throw signedOut()
    request.headers.set('Accept-Language', language.value)
    request.headers.set('X-CSRF-Token', session.value?.csrf_token ?? '')
  },
  async onResponse({ request, response }) {
    if (response.ok) return
    if (!response.headers.get('Content-Type')?.includes('problem+json')) throw unreachable()
    const problem = (await response.json()) as Schemas['Problem']
    const token = request.headers.get('X-CSRF-Token')
    if (problem.code === 'unauthorized' && token === session.value?.csrf_token) login.lost = 'ended'
    if (problem.code === 'csrf' && session.value) {
      resume(await got(api.GET('/session')))
      if (login.lost) throw signedOut()
      if (token !== session.value.csrf_token) throw new ApiError({ code: 'csrf', detail: t('login.renewed') })
    }
    throw new ApiError(problem, 1000 * Number(response.headers.get('Retry-After')))
  },
  onError: unreachable,
})

function signedOut(): ApiError {
  return new ApiError({ code: 'unauthorized', detail: t('login.ended') })
}

function unreachable(): ApiError {
  return new ApiError({ code: 'unreachable', detail: t('unreachable') })
}

/** The body of an answer. Any answer but a success has thrown an ApiError by then. */
export async function got<Body>(call: Promise<{ data?: Body }>): Promise<Body> {
  return (await call).data as Body
}

export function byId(id: string): { params: { path: { id: string } } } {
  return { params: { path: { id } } }
}

/** The options that send a file as the whole body, which OpenAPI calls a string. */
export function fileBody(file: File): { body: string; bodySerializer: () => File; headers: Record<string, string> } {
  return { body: '', bodySerializer: () => file, headers: { 'Content-Type': 'application/octet-stream' } }
}

/** Where the browser can download the file of a GET route, in the user's language. */
export function downloadUrl(path: string, query: object = {}): string {
  return `${baseUrl}${path}?${querySerializer({ ...query, language: language.value === 'en' ? 'en' : 'zh' })}`
}
