import { isRef, reactive, watch, type Ref } from 'vue'
import { forgetDrafts, keepDraft, readDraft } from '@/api/drafts'
import { draftOwner } from '@/session'
import { copyOf, edited, same } from './edits'

/** A ref, or a reactive object. */
type Part = Ref<unknown> | object

export interface Draft {
  /** Whether the page began with what was left in it earlier. */
  restored: boolean
  /** Puts back what the page begins with when there is no draft. */
  discard: () => void
  /** Forgets the draft and keeps no more, once its work is saved. */
  finish: () => void
}

/**
 * Keeps the state of a wizard in this browser, for this user of this merchant, and puts back what was kept. Call it once
 * the parts hold what the page begins with, and before any watcher that clears one part when another changes.
 * Of a reactive object only the edited fields are kept, so the others follow the server.
 */
export function useDraft(name: string, parts: Record<string, Part>): Draft {
  const prefix = `${draftOwner()}${name}#`
  const draft = reactive({ restored: false, discard, finish })

  const followed = Object.entries(parts).map(([partName, part]) => {
    const key = prefix + partName
    const read = (): unknown => copyOf(isRef(part) ? part.value : part)
    const write = (value: unknown): unknown =>
      isRef(part) ? (part.value = copyOf(value)) : Object.assign(part, copyOf(value))
    const start = read()
    const kept = readDraft(key)
    if (kept) write(kept.value)
    draft.restored ||= !same(read(), start)

    const stop = watch(read, (now) => {
      if (same(now, start)) void forgetDrafts((other) => other.key === key)
      else keepDraft(key, isRef(part) ? now : edited(now as object, start as object))
    })
    const reset = (): void => {
      if (!isRef(part)) for (const field of Object.keys(part)) Reflect.deleteProperty(part, field)
      write(start)
    }
    return { stop, reset }
  })

  function discard(): void {
    for (const { reset } of followed) reset()
    draft.restored = false
  }

  function finish(): void {
    for (const { stop } of followed) stop()
    void forgetDrafts(({ key }) => key.startsWith(prefix))
    draft.restored = false
  }

  return draft
}
