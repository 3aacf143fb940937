<script setup lang="ts">
import { isBuiltIn } from './mapping'
import { ref } from 'vue'
import { ApiError } from '@/api/client'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import { t } from '@/i18n'

const props = defineProps<{ header: string }>()
const emit = defineEmits<{ named: [string] }>()
const name = ref(props.header)

/** The import makes the attribute, so nothing is stored yet. */
function choose(): Promise<void> {
  const typed = name.value.trim()
  if (!typed || isBuiltIn(typed)) {
    return Promise.reject(new ApiError({ code: 'invalid_name', field: 'name', detail: t('imports.nameTaken') }))
  }
  emit('named', typed)
  return Promise.resolve()
}
</script>

<template>
  <FormDialog :title="header" :submit="choose">
    <FormField name="name" :label="t('imports.attributeName')"><el-input v-model="name" maxlength="100" /></FormField>
  </FormDialog>
</template>
