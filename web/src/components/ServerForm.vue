<script setup lang="ts">
import { computed, provide, reactive, ref, shallowRef, watch } from 'vue'
import { Refusal, session } from '@/api/client'
import { concerns, formKey } from '@/composables/form'
import RefusalNote from './RefusalNote.vue'

// The server is the one judge of a form. Its refusal shows at the field that it names, and what was typed stays.
// Submit answers false if the user has thought better of it.
const props = defineProps<{ submit: () => Promise<unknown>; disabled?: boolean }>()
const emit = defineEmits<{ done: []; refused: [Refusal] }>()

const busy = ref(false)
const refusal = shallowRef<Refusal>()
const fields = reactive(new Set<string>())
const hasPlace = (one?: Refusal): boolean => [...fields].some((field) => concerns(one, field))
const unplaced = computed(() => (hasPlace(refusal.value) ? undefined : refusal.value))
provide(formKey, { refusal, fields })
watch(session, () => refusal.value?.code === 'unauthorized' && (refusal.value = undefined))

/** Shows what another request made of this form's values. */
function showAtField(other?: Refusal): void {
  refusal.value = hasPlace(other) ? other : undefined
}
defineExpose({ showAtField })

async function send(): Promise<void> {
  if (busy.value) return
  busy.value = true
  refusal.value = undefined
  try {
    if ((await props.submit()) !== false) emit('done')
  } catch (error) {
    refusal.value = Refusal.of(error)
    emit('refused', refusal.value)
  } finally {
    busy.value = false
  }
}
</script>

<template>
  <el-form label-position="top" :disabled="disabled" novalidate @submit.prevent="send">
    <slot />
    <div class="stack">
      <RefusalNote v-if="unplaced" :refusal="unplaced" />
      <div v-if="$slots.actions" class="row end"><slot name="actions" :busy="busy" /></div>
    </div>
  </el-form>
</template>
