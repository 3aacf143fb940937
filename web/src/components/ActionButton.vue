<script setup lang="ts">
import { ref } from 'vue'
import { agreed, attempt } from '@/composables/actions'

// A button that can ask for confirmation, is busy while its action runs, and shows the action's error.
const props = defineProps<{ label: string; action: () => Promise<unknown>; ask?: string }>()
const emit = defineEmits<{ done: [] }>()
const busy = ref(false)

async function act(): Promise<void> {
  if (props.ask && !(await agreed(props.ask, props.label))) return
  busy.value = true
  await attempt(async () => {
    await props.action()
    emit('done')
  })
  busy.value = false
}
</script>

<template>
  <el-button :loading="busy" @click="act">{{ label }}</el-button>
</template>
