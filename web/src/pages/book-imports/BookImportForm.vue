<script setup lang="ts">
import { describeRemembered } from './answers'
import type { Kind } from './kinds'
import { useDryRun } from './dryRun'
import type { UploadFile } from 'element-plus'
import { computed, useTemplateRef } from 'vue'
import DraftNote from '@/components/DraftNote.vue'
import FormField from '@/components/FormField.vue'
import ErrorNote from '@/components/ErrorNote.vue'
import ServerForm from '@/components/ServerForm.vue'
import { bytes } from '@/format'
import { t } from '@/i18n'
import RejectedRows from '../imports/RejectedRows.vue'
import RememberedNote from '../imports/RememberedNote.vue'
import BookFields from './BookFields.vue'
import FieldMapping from './FieldMapping.vue'
import ImportOutcome from './ImportOutcome.vue'
import ImportQuestion from './ImportQuestion.vue'
import ReadingFields from './ReadingFields.vue'
import StatusMeanings from './StatusMeanings.vue'

const props = defineProps<{ kind: Kind }>()
const emit = defineEmits<{ tried: []; started: [id: string] }>()

const dryRun = useDryRun(props.kind)
const form = useTemplateRef('form')
const confirmations = computed(() => (dryRun.ready && dryRun.outcome?.confirmations) || [])

async function send(): Promise<void> {
  const started = await dryRun.send()
  if (started) emit('started', started)
  else emit('tried')
}

/** An answer leads to another dry run, and never to the import itself. */
function recheck(): void {
  if (!dryRun.ready) (form.value?.$el as HTMLFormElement).requestSubmit()
}

function forget(): void {
  dryRun.answers.forget = true
  recheck()
}
</script>

<template>
  <DraftNote :draft="dryRun.draft" />
  <ServerForm ref="form" :submit="send" class="card">
    <FormField name="file">
      <div class="row">
        <el-upload
          :auto-upload="false"
          :show-file-list="false"
          :on-change="(picked: UploadFile) => dryRun.pick(picked.raw)"
          accept=".csv,.tsv,.txt,.xlsx,.xls"
        >
          <el-button :type="dryRun.file ? 'default' : 'primary'">{{ t('bookImports.choose') }}</el-button>
        </el-upload>
        <span v-if="dryRun.file">
          <strong>{{ dryRun.file.name }}</strong>
          · {{ bytes(dryRun.file.size) }}
        </span>
        <span v-else class="muted">{{ t('bookImports.formats') }}</span>
      </div>
    </FormField>
    <template v-if="dryRun.file">
      <ErrorNote v-if="dryRun.books.error" :error="dryRun.books.error" :retry="dryRun.books.reload" />
      <BookFields
        v-if="kind === 'receivables'"
        v-model="dryRun.target"
        :books="dryRun.books.data?.names"
        :usual="dryRun.usualMode"
        :mended="dryRun.mended"
        :tried="dryRun.latest"
      />
      <ReadingFields v-model="dryRun.answers" :kind="kind" :filename="dryRun.file.name" :tried="dryRun.latest" />
    </template>
    <ErrorNote v-if="dryRun.job.error" :error="dryRun.job.error" :retry="dryRun.job.reload" />
    <div v-if="dryRun.latest?.error" class="part">
      <ImportQuestion
        v-model:answers="dryRun.answers"
        v-model:choices="dryRun.choices"
        v-model:statuses="dryRun.statuses"
        :job="dryRun.latest"
        :error="dryRun.latest.error"
        @answered="recheck"
      />
    </div>
    <div v-if="dryRun.latest?.columns.length" class="stack part">
      <h2>{{ t('imports.columns') }}</h2>
      <RememberedNote
        v-if="dryRun.latest.remembered"
        :remembered="dryRun.latest.remembered"
        :link="`/book-imports?kind=${kind}&import=${dryRun.latest.remembered.import_id}`"
        :describe="describeRemembered"
        :forgettable="!dryRun.mended"
        @forget="forget"
      />
      <FieldMapping v-model="dryRun.choices" :kind="kind" :columns="dryRun.latest.columns" />
      <template v-if="dryRun.latest.statuses && dryRun.latest.state === 'done'">
        <h2>{{ t('bookImports.statuses') }}</h2>
        <StatusMeanings v-model="dryRun.statuses" :statuses="dryRun.latest.statuses" @answered="recheck" />
      </template>
    </div>
    <div v-if="dryRun.outcome && !dryRun.outcome.error" class="stack part">
      <h2 v-if="dryRun.ready">{{ t('bookImports.wouldDo') }}</h2>
      <ImportOutcome :job="dryRun.outcome" />
      <div v-if="confirmations.length" class="stack confirmations">
        <el-alert
          v-for="{ detail } in confirmations"
          :key="detail"
          type="warning"
          :title="detail"
          :closable="false"
          show-icon
        />
        <el-checkbox v-model="dryRun.confirm">{{ t('bookImports.confirm') }}</el-checkbox>
      </div>
    </div>
    <template v-if="dryRun.file" #actions="{ busy }">
      <el-button
        type="primary"
        native-type="submit"
        :loading="busy || dryRun.waiting"
        :disabled="confirmations.length > 0 && !dryRun.confirm"
      >
        {{ t(dryRun.ready ? 'imports.start' : 'bookImports.check') }}
      </el-button>
    </template>
  </ServerForm>
  <RejectedRows v-if="dryRun.ready && dryRun.outcome?.rejected" :id="dryRun.outcome.id" :key="dryRun.outcome.id" />
</template>

<style scoped>
.part {
  padding: 16px 0;
  border-top: 1px solid var(--line);
}
.confirmations {
  gap: 8px;
}
</style>
