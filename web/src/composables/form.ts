import type { InjectionKey, Ref } from 'vue'
import type { ApiError } from '@/api/client'

/** What a form shares with its fields: the server's error, and the names of the fields that can show one. */
interface FormState {
  serverError: Readonly<Ref<ApiError | undefined>>
  fields: Set<string>
}

export const formKey: InjectionKey<FormState> = Symbol('form')

/** Whether an error is about a field or a part of it, such as marketing_caps[0].count. */
export function concerns(serverError: ApiError | undefined, field: string): boolean {
  const dotted = (path: string): string => `${path}.`.replaceAll('[', '.')
  return serverError !== undefined && dotted(serverError.field).startsWith(dotted(field))
}
