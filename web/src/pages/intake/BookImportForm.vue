<script setup lang="ts">
import type { Kind } from './kinds'
import type { UploadFile } from 'element-plus'
import { computed, reactive, ref, shallowRef, watch } from 'vue'
import { api, byId, fileBody, got } from '@/api/client'
import DraftNote from '@/components/DraftNote.vue'
import FormField from '@/components/FormField.vue'
import RefusalNote from '@/components/RefusalNote.vue'
import ServerForm from '@/components/ServerForm.vue'
import { useDraft } from '@/composables/draft'
import { same } from '@/composables/edits'
import { useQuery } from '@/composables/query'
import { bytes } from '@/format'
import { t } from '@/i18n'
import RejectedRows from '../imports/RejectedRows.vue'
import FieldMapping from './FieldMapping.vue'
import ImportOptions, { type Options } from './ImportOptions.vue'
import ImportOutcome from './ImportOutcome.vue'

// A file is imported only as it was last tried, so any change asks for another trial.
const props = defineProps<{ kind: Kind }>()
const emit = defineEmits<{ tried: []; started: [id: string] }>()

const file = shallowRef<File>()
const options = reactive<Options>(props.kind === 'receivables' ? { mode: 'upsert' } : {})
const choices = ref(new Map<string, string>())
const query = computed(() => ({
  ...options,
  kind: props.kind,
  filename: file.value?.name,
  map: [...choices.value].flatMap(([header, field]) => (field ? `${field}:${header}` : [])),
  ignore: [...choices.value].flatMap(([header, field]) => (field ? [] : header)),
}))

const tried = ref<{ id: string; query: object }>()
const draft = useDraft(`import/${props.kind}`, { file, options, choices, tried })
const confirm = ref(false)
const trial = useQuery(
  async () => (tried.value ? got(api.GET('/imports/{id}', byId(tried.value.id))) : null),
  (job) => job?.state === 'running',
)
const latest = computed(() => (trial.data?.id === tried.value?.id ? trial.data : undefined))
const outcome = computed(() => (same(tried.value?.query, query.value) ? latest.value : undefined))
const ready = computed(() => outcome.value?.state === 'done')
const waiting = computed(() => Boolean(tried.value) && !trial.error && (latest.value?.state ?? 'running') === 'running')

watch([file, () => options.sheet, () => options.encoding], () => {
  choices.value.clear()
  tried.value = undefined
})

function pick(picked: UploadFile): void {
  file.value = picked.raw
  options.sheet = options.encoding = undefined
}

async function send(): Promise<void> {
  if (!file.value) return
  const [real, asked] = [ready.value, query.value]
  const params = { query: { ...asked, dry_run: !real, confirm: real && confirm.value } }
  const { id } = await got(api.POST('/imports', { params, ...fileBody(file.value) }))
  if (real) {
    draft.finish()
    return emit('started', id)
  }
  tried.value = { id, query: asked }
  confirm.value = false
  emit('tried')
}
</script>

<template>
  <DraftNote :draft="draft" />
  <ServerForm :submit="send" class="card">
    <FormField name="file">
      <div class="row">
        <el-upload :auto-upload="false" :show-file-list="false" :on-change="pick" accept=".csv,.tsv,.txt,.xlsx,.xls">
          <el-button :type="file ? 'default' : 'primary'">{{ t('intake.choose') }}</el-button>
        </el-upload>
        <span v-if="file">
          <strong>{{ file.name }}</strong>
          · {{ bytes(file.size) }}
        </span>
        <span v-else class="muted">{{ t('intake.formats') }}</span>
      </div>
    </FormField>
    <ImportOptions v-if="file" v-model="options" :kind="kind" :file-name="file.name" />
    <div v-if="tried" class="stack trial">
      <RefusalNote v-if="trial.error" :refusal="trial.error" :retry="trial.reload" />
      <template v-if="latest?.columns.length">
        <h2>{{ t('imports.columns') }}</h2>
        <FieldMapping v-model="choices" :kind="kind" :columns="latest.columns" />
      </template>
      <template v-if="outcome">
        <h2 v-if="ready">{{ t('intake.wouldDo') }}</h2>
        <ImportOutcome :job="outcome" />
        <div v-if="outcome.needs_confirm">
          <el-alert type="warning" :title="outcome.needs_confirm.detail" :closable="false" show-icon />
          <el-checkbox v-model="confirm">{{ t('intake.confirm') }}</el-checkbox>
        </div>
      </template>
    </div>
    <template v-if="file" #actions="{ busy }">
      <el-button
        type="primary"
        native-type="submit"
        :loading="busy || waiting"
        :disabled="Boolean(outcome?.needs_confirm) && !confirm"
      >
        {{ t(ready ? 'imports.start' : 'intake.check') }}
      </el-button>
    </template>
  </ServerForm>
  <RejectedRows v-if="ready && outcome?.rejected" :id="outcome.id" :key="outcome.id" />
</template>

<style scoped>
.trial {
  padding: 16px 0;
  border-top: 1px solid var(--line);
}
</style>
