<script setup lang="ts">
import { reactive, ref, watch } from 'vue'
import { fileBody, api, got, ApiError, type Schemas } from '@/api/client'
import FilePicker from '@/components/FilePicker.vue'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import { t } from '@/i18n'
import EncodingField from '@/pages/imports/EncodingField.vue'
import HiddenRowsField from '@/pages/imports/HiddenRowsField.vue'
import BlockFields from './BlockFields.vue'

const emit = defineEmits<{ imported: [Schemas['BlacklistImport']] }>()
const file = ref<File>()
const form = ref({ scope: 'marketing' as const, reason: '' })
const reading = reactive<{
  column?: string
  country_column?: string
  sheet?: string
  encoding?: string
  hidden_rows?: 'skip' | 'include'
}>({})
// These are asked for only when the file has left them open.
const asked = reactive(new Set<string>())
// An answer about one file must not serve for the next.
watch(file, (_, earlier) => {
  if (earlier) for (const answer of Object.keys(reading)) Reflect.deleteProperty(reading, answer)
  asked.clear()
})

async function upload(): Promise<void> {
  if (!file.value) throw new ApiError({ code: 'required', field: 'file', detail: t('imports.chooseFile') })
  try {
    emit(
      'imported',
      await got(
        api.POST('/blacklist/import', { params: { query: { ...form.value, ...reading } }, ...fileBody(file.value) }),
      ),
    )
  } catch (error) {
    asked.add(ApiError.of(error).field)
    throw error
  }
}
</script>

<template>
  <FormDialog :title="t('blacklist.import')" :verb="t('imports.start')" :submit="upload">
    <FormField name="file"><FilePicker v-model="file" /></FormField>
    <template v-for="option in ['column', 'country_column', 'sheet'] as const" :key="option">
      <FormField v-if="asked.has(option)" :name="option" :label="t(`imports.${option}`)">
        <el-input v-model="reading[option]" />
        <p v-if="option === 'country_column'" class="muted small">{{ t('imports.countryColumnHint') }}</p>
      </FormField>
    </template>
    <HiddenRowsField v-if="asked.has('hidden_rows')" v-model="reading.hidden_rows" />
    <EncodingField v-model="reading.encoding" />
    <BlockFields v-model="form" />
  </FormDialog>
</template>
