import { computed, reactive, shallowRef } from 'vue'
import { ApiError } from '@/api/client'
import { t } from '@/i18n'

/** A deep copy that is not reactive. A file is shared, since it cannot change. */
export function copyOf<Value>(value: Value): Value {
  if (typeof value !== 'object' || value === null || value instanceof Blob) return value
  if (Array.isArray(value)) return Array.from(value, (item) => copyOf<unknown>(item)) as Value
  if (value instanceof Map) return new Map(copyOf([...value])) as Value
  if (value instanceof Set) return new Set(copyOf([...value])) as Value
  return Object.fromEntries(copyOf(Object.entries(value))) as Value
}

/** Whether two values are alike in every part. A field that is undefined counts as absent. */
export function same(one: unknown, other: unknown): boolean {
  if (typeof one !== 'object' || typeof other !== 'object' || !one || !other || one instanceof Blob)
    return one === other
  if (one instanceof Map || one instanceof Set) return same([...one], [...(other as Iterable<unknown>)])
  if (Array.isArray(one) && one.length !== (other as unknown[]).length) return false
  const names = Object.keys({ ...one, ...other })
  return names.every((name) => same(Reflect.get(one, name), Reflect.get(other, name)))
}

/** The fields of a body that differ from what they were. */
export function edited<Body extends object>(now: Body, before: Body): Partial<Body> {
  const differs = ([name, value]: [string, unknown]): boolean => !same(value, before[name as keyof Body])
  return Object.fromEntries(Object.entries(now).filter(differs)) as Partial<Body>
}

/** What was put in a list and taken out of it. */
export function listEdits<Item>(now: Item[], before: Item[]): { add: Item[]; remove: Item[] } {
  return { add: now.filter((item) => !before.includes(item)), remove: before.filter((item) => !now.includes(item)) }
}

function isCompound(value: unknown): value is object {
  return typeof value === 'object' && value !== null
}

function hasFields(value: unknown): value is Record<string, unknown> {
  return isCompound(value) && !Array.isArray(value)
}

/**
 * What the server has now, with what was changed here laid over it. It refuses a list that both have changed, since
 * nothing says which items are the same, and a change inside what the other has removed.
 */
export function merged<Value>(mine: Value, before: Value, theirs: Value, field: string): Value {
  if (same(mine, before)) return theirs
  if (!isCompound(mine) || same(theirs, before) || same(theirs, mine)) return mine
  if (hasFields(mine) && hasFields(theirs)) {
    const was: Record<string, unknown> = hasFields(before) ? before : {}
    const names = Object.keys({ ...theirs, ...mine })
    return Object.fromEntries(names.map((name) => [name, merged(mine[name], was[name], theirs[name], field)])) as Value
  }
  throw new ApiError({ code: 'changed_meanwhile', field, detail: t('changedMeanwhile') })
}

export interface Edits<Body> {
  /** The fields that were changed in this form. */
  changes: Partial<Body>
  any: boolean
  /** The changes, for an API that replaces a compound field whole. Each that `current` gives is merged into it. */
  onto: (current: () => Promise<Partial<Body>>) => Promise<Partial<Body>>
  /** Takes the form as it is now for unchanged: after it is filled from the server, or saved. */
  settle: () => void
}

/** Follows the body that a form makes, so that saving it undoes nobody else's change to the other fields. */
export function useEdits<Body extends object>(body: () => Body): Edits<Body> {
  const before = shallowRef(copyOf(body()))
  const changes = computed(() => edited(body(), before.value as Body))

  async function onto(current: () => Promise<Partial<Body>>): Promise<Partial<Body>> {
    const [mine, was] = [copyOf(changes.value), before.value as Body]
    const compound = (Object.keys(mine) as (keyof Body & string)[]).filter((name) => isCompound(mine[name]))
    const theirs: Partial<Body> = compound.length ? await current() : {}
    for (const name of compound.filter((one) => one in theirs))
      mine[name] = merged<Partial<Body>[typeof name]>(mine[name], was[name], theirs[name], name)
    return mine
  }

  return reactive({
    changes,
    onto,
    any: computed(() => Object.keys(changes.value).length > 0),
    settle: () => void (before.value = copyOf(body())),
  })
}
