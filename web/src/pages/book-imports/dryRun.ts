import type { Answers, Choices, Meaning, Mode, Target } from './answers'
import type { Kind } from './kinds'
import { usualModes } from './modes'
import { computed, reactive, ref, shallowRef, watch } from 'vue'
import { api, byId, fileBody, got, type Schemas } from '@/api/client'
import { useDraft, type Draft } from '@/composables/draft'
import { same } from '@/composables/edits'
import { useQuery, type Query } from '@/composables/query'

interface Books {
  names: string[]
  modes: Map<string, Mode>
}

interface DryRun {
  file?: File
  target: Target
  answers: Answers
  choices: Choices
  statuses: Map<string, Meaning>
  confirm: boolean
  draft: Draft
  books: Query<Books | undefined>
  usualMode?: Mode
  job: Query<unknown>
  /** The last dry run. */
  latest?: Schemas['Import']
  /** The last dry run, unless something has been changed since. */
  outcome?: Schemas['Import']
  ready: boolean
  /** The file is mended rejects, which the server never takes for a snapshot. */
  mended: boolean
  waiting: boolean
  pick: (picked?: File) => void
  /** Tries the file or, once it has been tried, imports it and returns the import's ID. */
  send: () => Promise<string | undefined>
}

async function loadBooks(): Promise<Books> {
  const { items } = await got(api.GET('/receivables/books', { params: { query: { limit: 1000 } } }))
  const names = items.map(({ name }) => name)
  return { names, modes: await usualModes(names) }
}

/** A file, what a person has said of it, and its dry run. It is imported only as it was last tried. */
export function useDryRun(kind: Kind): DryRun {
  const file = shallowRef<File>()
  const target = ref<Target>({})
  const answers = ref<Answers>({})
  const choices = ref<Choices>(new Map())
  const statuses = ref(new Map<string, Meaning>())
  const tried = ref<{ id: string; query: object }>()
  const draft = useDraft(`import/${kind}`, { file, target, answers, choices, statuses, tried })
  const confirm = ref(false)

  const books = useQuery(async () => (kind === 'receivables' ? loadBooks() : undefined))
  const usualMode = computed(() => books.data?.modes.get(target.value.book?.trim() || 'default'))
  const query = computed(() => ({
    ...target.value,
    ...answers.value,
    kind,
    mode: target.value.mode ?? usualMode.value,
    filename: file.value?.name,
    map: [...choices.value].flatMap(([header, field]) => (field ? `${field}:${header}` : [])),
    ignore: [...choices.value].flatMap(([header, field]) => (field ? [] : header)),
    status: [...statuses.value].map(([word, meaning]) => `${meaning}:${word}`),
  }))

  const job = useQuery(
    async () => (tried.value ? got(api.GET('/imports/{id}', byId(tried.value.id))) : null),
    (found) => found?.state === 'running',
  )
  const latest = computed(() => (job.data?.id === tried.value?.id ? (job.data ?? undefined) : undefined))
  const outcome = computed(() => (same(tried.value?.query, query.value) ? latest.value : undefined))
  const ready = computed(() => outcome.value?.state === 'done')
  const mended = computed(() => {
    const overruled = query.value.mode === 'snapshot' && ready.value && outcome.value?.mode === 'upsert'
    return overruled || Boolean(latest.value?.remembered?.mended_rejects)
  })
  const waiting = computed(
    () => books.loading || (Boolean(tried.value) && !job.error && (latest.value?.state ?? 'running') === 'running'),
  )

  // A confirmation applies only to the dry run that the user saw.
  watch([file, query, tried], () => (confirm.value = false))
  // Another sheet or encoding has other headers.
  watch([() => answers.value.sheet, () => answers.value.encoding], forgetColumns, { flush: 'sync' })

  function forgetColumns(): void {
    choices.value.clear()
    statuses.value.clear()
    tried.value = undefined
  }

  function pick(picked?: File): void {
    file.value = picked
    answers.value = {}
    forgetColumns()
  }

  async function send(): Promise<string | undefined> {
    const [sent, real, asked] = [file.value, ready.value, query.value]
    if (!sent) return undefined
    const params = { query: { ...asked, dry_run: !real, confirm: real && confirm.value } }
    const { id } = await got(api.POST('/imports', { params, ...fileBody(sent) }))
    if (real) {
      draft.finish()
      return id
    }
    if (file.value === sent) tried.value = { id, query: asked }
    return undefined
  }

  const said = { file, target, answers, choices, statuses, confirm }
  return reactive({ ...said, draft, books, usualMode, job, latest, outcome, ready, mended, waiting, pick, send })
}
