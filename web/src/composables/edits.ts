import { computed, reactive, shallowRef } from 'vue'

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

export interface Edits<Body> {
  /** The fields that were changed in this form. */
  changes: Partial<Body>
  any: boolean
  /** Takes the form as it is now for unchanged: after it is filled from the server, or saved. */
  settle: () => void
}

/** Follows the body that a form makes, so that saving it undoes nobody else's change to the other fields. */
export function useEdits<Body extends object>(body: () => Body): Edits<Body> {
  const before = shallowRef(copyOf(body()))
  const changes = computed(() => edited(body(), before.value as Body))
  return reactive({
    changes,
    any: computed(() => Object.keys(changes.value).length > 0),
    settle: () => void (before.value = copyOf(body())),
  })
}
