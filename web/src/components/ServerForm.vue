<script setup lang="ts">
import { computed, provide, reactive, ref, shallowRef, watch } from 'vue'
import { ApiError, session } from '@/api/client'
import { concerns, formKey } from '@/composables/form'
import ErrorNote from './ErrorNote.vue'

// Only the server validates a form. Its error is shown at the field that it names, and the input is kept.
// `submit` returns false if the user cancelled.
const props = defineProps<{ submit: () => Promise<unknown>; disabled?: boolean }>()
const emit = defineEmits<{ done: []; refused: [ApiError] }>()

const busy = ref(false)
const serverError = shallowRef<ApiError>()
const fields = reactive(new Set<string>())
const hasPlace = (one?: ApiError): boolean => [...fields].some((field) => concerns(one, field))
const unplaced = computed(() => (hasPlace(serverError.value) ? undefined : serverError.value))
provide(formKey, { serverError, fields })
watch(session, () => serverError.value?.code === 'unauthorized' && (serverError.value = undefined))

/** Shows what another request made of this form's values. */
function showAtField(other?: ApiError): void {
  serverError.value = hasPlace(other) ? other : undefined
}
defineExpose({ showAtField })

async function send(): Promise<void> {
  if (busy.value) return
  busy.value = true
  serverError.value = undefined
  try {
    if ((await props.submit()) !== false) emit('done')
  } catch (error) {
    serverError.value = ApiError.of(error)
    emit('refused', serverError.value)
  } finally {
    busy.value = false
  }
}
</script>

<template>
  <el-form label-position="top" :disabled="disabled" novalidate @submit.prevent="send">
    <slot />
    <div class="stack">
      <ErrorNote v-if="unplaced" :error="unplaced" />
      <div v-if="$slots.actions" class="row end"><slot name="actions" :busy="busy" /></div>
    </div>
  </el-form>
</template>
