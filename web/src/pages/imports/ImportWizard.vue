<script setup lang="ts">
import { mappingOptions, type Choice } from './mapping'
import { sent, type Reading } from './sent'
import { computed, reactive, ref, shallowRef, watch } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import { fileBody, api, got } from '@/api/client'
import DraftNote from '@/components/DraftNote.vue'
import FilePicker from '@/components/FilePicker.vue'
import FormField from '@/components/FormField.vue'
import PageHeader from '@/components/PageHeader.vue'
import ErrorNote from '@/components/ErrorNote.vue'
import ServerForm from '@/components/ServerForm.vue'
import StepTrail from '@/components/StepTrail.vue'
import TagSelect from '@/components/TagSelect.vue'
import TimePicker from '@/components/TimePicker.vue'
import { useDraft } from '@/composables/draft'
import { useQuery } from '@/composables/query'
import { t } from '@/i18n'
import ColumnMapping from './ColumnMapping.vue'
import EncodingField from './EncodingField.vue'
import FileQuestion from './FileQuestion.vue'
import HiddenRowsField from './HiddenRowsField.vue'
import NotationFields from './NotationFields.vue'
import RejectsOfField from './RejectsOfField.vue'
import RememberedNote from './RememberedNote.vue'
import { importSteps } from './steps'

const router = useRouter()
const file = shallowRef<File>()
const choices = ref(new Map<string, Choice>())
const reading = reactive<Reading>({})
const options = reactive({
  tag: undefined as string | undefined,
  consent_source: '',
  consent_at: undefined as string | undefined,
  fill_blanks: false,
})
const draft = useDraft('import', { file, choices, reading, options })

// An import that failed may have met its question anywhere in the file.
const failed = useRoute().query.failed?.toString()
const earlier = sent.get(failed ?? '')
if (failed && earlier) {
  sent.delete(failed)
  file.value = earlier.file
  choices.value = earlier.choices
  Object.assign(reading, earlier.reading)
  Object.assign(options, earlier.options)
}

// These answers hold for one file alone.
watch(file, () => Object.keys(reading).forEach((answer) => Reflect.deleteProperty(reading, answer)))
watch([file, () => reading.sheet, () => reading.encoding], () => choices.value.clear())
const preview = useQuery(async () => {
  const query = { ...reading, ...mappingOptions(choices.value), whole_file: Boolean(failed) }
  return file.value ? got(api.POST('/imports/preview', { params: { query }, ...fileBody(file.value) })) : null
})
const shown = computed(() => (preview.error ? undefined : preview.data))
const asked = computed(() => shown.value?.error?.field)

function forget(): void {
  reading.forget = true
  if (shown.value?.remembered?.mended_rejects) reading.rejects_of = 'none'
}

async function start(): Promise<void> {
  if (!file.value) return
  const query = { ...reading, ...mappingOptions(choices.value), ...options, filename: file.value.name }
  const started = await got(api.POST('/imports', { params: { query }, ...fileBody(file.value) }))
  sent.set(started.id, { file: file.value, choices: choices.value, reading, options })
  draft.finish()
  await router.replace(`/imports/${started.id}`)
}
</script>

<template>
  <PageHeader :title="t('imports.new')" :hint="t('imports.newHint')" back="/imports" />
  <StepTrail :steps="importSteps()" :at="file ? 1 : 0" />
  <el-alert v-if="failed" :title="t(file ? 'imports.stopped' : 'imports.chooseAgain')" :closable="false" show-icon />
  <DraftNote v-if="!earlier" :draft="draft" />
  <section class="card"><FilePicker v-model="file" /></section>
  <ServerForm v-if="file" :submit="start" class="card">
    <div class="reading">
      <FormField v-if="(preview.data?.sheets.length ?? 0) > 1" name="sheet" :label="t('imports.sheet')">
        <el-select v-model="reading.sheet" :placeholder="preview.data?.sheet">
          <el-option v-for="sheet in preview.data?.sheets" :key="sheet" :value="sheet" />
        </el-select>
      </FormField>
      <EncodingField v-if="shown?.encoding || !shown?.sheet" v-model="reading.encoding" :used="shown?.encoding" />
      <NotationFields v-model:date-order="reading.date_order" v-model:decimal-mark="reading.decimal_mark" />
      <HiddenRowsField v-if="asked === 'hidden_rows' || reading.hidden_rows" v-model="reading.hidden_rows" />
      <RejectsOfField
        v-if="asked === 'rejects_of' || reading.rejects_of"
        v-model="reading.rejects_of"
        kind="customers"
      />
    </div>
    <div class="stack mapping" :aria-busy="preview.loading">
      <ErrorNote v-if="preview.error" :error="preview.error" :retry="() => (choices.clear(), preview.reload())" />
      <FileQuestion v-else-if="shown?.error" v-model="choices" :error="shown.error" :columns="shown.columns" />
      <RememberedNote v-if="shown?.remembered" :remembered="shown.remembered" forgettable @forget="forget" />
      <ColumnMapping v-if="shown" v-model="choices" :preview="shown" />
      <el-skeleton v-else-if="!preview.error" :rows="4" animated />
    </div>
    <div class="halves">
      <FormField
        name="consent_source"
        :label="t('imports.howAgreed')"
        :hint="options.consent_source || options.consent_at ? t('imports.agreedHint') : t('imports.unrecordedHint')"
      >
        <el-input v-model="options.consent_source" :placeholder="t('imports.consentHint')" />
      </FormField>
      <FormField name="consent_at" :label="t('imports.whenAgreed')" :hint="t('consent.blankIfUnknown')">
        <TimePicker v-model="options.consent_at" />
      </FormField>
      <FormField name="tag" :label="t('imports.tag')"><TagSelect v-model="options.tag" create /></FormField>
    </div>
    <FormField name="fill_blanks">
      <el-checkbox v-model="options.fill_blanks">{{ t('imports.fillBlanks') }}</el-checkbox>
    </FormField>
    <template #actions="{ busy }">
      <el-button
        type="primary"
        native-type="submit"
        :loading="busy"
        :disabled="preview.loading || !shown || Boolean(shown.error)"
      >
        {{ t('imports.start') }}
      </el-button>
    </template>
  </ServerForm>
</template>

<style scoped>
.reading {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(150px, 1fr));
  column-gap: 12px;
}
.mapping {
  margin-bottom: 20px;
}
</style>
