<script setup lang="ts">
import { inject, ref, watchEffect } from 'vue'
import { concerns, formKey } from '@/composables/form'

// The section unfolds when the server rejects one of its fields.
const props = defineProps<{ title: string; names: string[] }>()
const form = inject(formKey)
const open = ref(false)

watchEffect(() => {
  if (props.names.some((name) => concerns(form?.serverError.value, name))) open.value = true
})
</script>

<template>
  <details :open="open" @toggle="open = ($event.target as HTMLDetailsElement).open">
    <summary>{{ title }}</summary>
    <slot />
  </details>
</template>

<style scoped>
details {
  border-top: 1px solid var(--line);
}
summary {
  padding: 10px 0;
  font-weight: 500;
  color: var(--ink);
  cursor: pointer;
}
</style>
