<script setup lang="ts">
import { describeRemembered } from './answers'
import type { Kind } from './kinds'
import { useTrial } from './trial'
import type { UploadFile } from 'element-plus'
import { computed, useTemplateRef } from 'vue'
import DraftNote from '@/components/DraftNote.vue'
import FormField from '@/components/FormField.vue'
import RefusalNote from '@/components/RefusalNote.vue'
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

const trial = useTrial(props.kind)
const form = useTemplateRef('form')
const confirmations = computed(() => (trial.ready && trial.outcome?.confirmations) || [])

async function send(): Promise<void> {
  const started = await trial.send()
  if (started) emit('started', started)
  else emit('tried')
}

/** An answer leads to another dry run, and never to the import itself. */
function recheck(): void {
  if (!trial.ready) (form.value?.$el as HTMLFormElement).requestSubmit()
}

function forget(): void {
  trial.answers.forget = true
  recheck()
}
</script>

<template>
  <DraftNote :draft="trial.draft" />
  <ServerForm ref="form" :submit="send" class="card">
    <FormField name="file">
      <div class="row">
        <el-upload
          :auto-upload="false"
          :show-file-list="false"
          :on-change="(picked: UploadFile) => trial.pick(picked.raw)"
          accept=".csv,.tsv,.txt,.xlsx,.xls"
        >
          <el-button :type="trial.file ? 'default' : 'primary'">{{ t('intake.choose') }}</el-button>
        </el-upload>
        <span v-if="trial.file">
          <strong>{{ trial.file.name }}</strong>
          · {{ bytes(trial.file.size) }}
        </span>
        <span v-else class="muted">{{ t('intake.formats') }}</span>
      </div>
    </FormField>
    <template v-if="trial.file">
      <RefusalNote v-if="trial.books.error" :refusal="trial.books.error" :retry="trial.books.reload" />
      <BookFields
        v-if="kind === 'receivables'"
        v-model="trial.target"
        :books="trial.books.data?.names"
        :usual="trial.usualMode"
        :mended="trial.mended"
        :tried="trial.latest"
      />
      <ReadingFields v-model="trial.answers" :kind="kind" :filename="trial.file.name" :tried="trial.latest" />
    </template>
    <RefusalNote v-if="trial.job.error" :refusal="trial.job.error" :retry="trial.job.reload" />
    <div v-if="trial.latest?.error" class="part">
      <ImportQuestion
        v-model:answers="trial.answers"
        v-model:choices="trial.choices"
        v-model:statuses="trial.statuses"
        :job="trial.latest"
        :error="trial.latest.error"
        @answered="recheck"
      />
    </div>
    <div v-if="trial.latest?.columns.length" class="stack part">
      <h2>{{ t('imports.columns') }}</h2>
      <RememberedNote
        v-if="trial.latest.remembered"
        :remembered="trial.latest.remembered"
        :link="`/book-imports?kind=${kind}&import=${trial.latest.remembered.import_id}`"
        :describe="describeRemembered"
        :forgettable="!trial.mended"
        @forget="forget"
      />
      <FieldMapping v-model="trial.choices" :kind="kind" :columns="trial.latest.columns" />
      <template v-if="trial.latest.statuses && trial.latest.state === 'done'">
        <h2>{{ t('intake.statuses') }}</h2>
        <StatusMeanings v-model="trial.statuses" :statuses="trial.latest.statuses" @answered="recheck" />
      </template>
    </div>
    <div v-if="trial.outcome && !trial.outcome.error" class="stack part">
      <h2 v-if="trial.ready">{{ t('intake.wouldDo') }}</h2>
      <ImportOutcome :job="trial.outcome" />
      <div v-if="confirmations.length" class="stack confirmations">
        <el-alert
          v-for="{ detail } in confirmations"
          :key="detail"
          type="warning"
          :title="detail"
          :closable="false"
          show-icon
        />
        <el-checkbox v-model="trial.confirm">{{ t('intake.confirm') }}</el-checkbox>
      </div>
    </div>
    <template v-if="trial.file" #actions="{ busy }">
      <el-button
        type="primary"
        native-type="submit"
        :loading="busy || trial.waiting"
        :disabled="confirmations.length > 0 && !trial.confirm"
      >
        {{ t(trial.ready ? 'imports.start' : 'intake.check') }}
      </el-button>
    </template>
  </ServerForm>
  <RejectedRows v-if="trial.ready && trial.outcome?.rejected" :id="trial.outcome.id" :key="trial.outcome.id" />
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
