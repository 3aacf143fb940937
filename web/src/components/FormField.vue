<script setup lang="ts">
import { computed, inject, watchEffect } from 'vue'
import { concerns, formKey } from '@/composables/form'

const props = defineProps<{ name: string; label?: string; hint?: string }>()
const form = inject(formKey)

watchEffect((onCleanup) => {
  const { name } = props
  form?.fields.add(name)
  onCleanup(() => form?.fields.delete(name))
})

const error = computed(() =>
  concerns(form?.serverError.value, props.name) ? form?.serverError.value?.message : undefined,
)
</script>

<template>
  <el-form-item :label="label" :validate-status="error ? 'error' : ''" :show-message="false">
    <slot />
    <p v-if="error" class="note bad" role="alert">{{ error }}</p>
    <p v-else-if="hint" class="note muted">{{ hint }}</p>
  </el-form-item>
</template>

<style scoped>
.note {
  width: 100%;
  margin-top: 4px;
  font-size: 12.5px;
  line-height: 1.5;
}
</style>
