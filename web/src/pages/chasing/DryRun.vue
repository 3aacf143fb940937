<script setup lang="ts">
import { computed, ref, shallowRef } from 'vue'
import { api, got, type ApiError, type Schemas } from '@/api/client'
import FormField from '@/components/FormField.vue'
import ServerForm from '@/components/ServerForm.vue'
import { joined } from '@/format'
import { t } from '@/i18n'
import DayPicker from '../receivables/DayPicker.vue'
import { addressee, totals, type DigestText } from './digest'
import DigestWording from './DigestWording.vue'
import type { PolicyChange } from './policy'
import PolicySection from './PolicySection.vue'

const props = defineProps<{ change: PolicyChange }>()
const emit = defineEmits<{ judged: [error?: ApiError] }>()

const date = ref('')
const body = computed(() => ({ business_date: date.value, policy: props.change }))
const run = shallowRef<Schemas['DryRun'] & { asked: string }>()

async function rehearse(): Promise<void> {
  const asked = JSON.stringify(body.value)
  run.value = undefined
  run.value = { ...(await got(api.POST('/receivables/dry-run', { body: body.value }))), asked }
}

function summary(digest: DigestText): string {
  const items = digest.item_count && t('aging.invoices', { n: digest.item_count })
  return [addressee(digest), t(`digests.type.${digest.type}`), items, joined(totals(digest))]
    .filter(Boolean)
    .join(' · ')
}
</script>

<template>
  <PolicySection :title="t('policy.dryRun')" :hint="t('policy.dryRunHint')">
    <ServerForm :submit="rehearse" @done="emit('judged')" @refused="emit('judged', $event)">
      <FormField name="business_date">
        <div class="ask">
          <DayPicker v-model="date" :label="t('digests.businessDate')" :placeholder="t('receivables.today')" />
          <el-button native-type="submit">{{ t('policy.try') }}</el-button>
        </div>
      </FormField>
    </ServerForm>
    <div v-if="run" class="stack">
      <el-alert
        v-if="run.asked !== JSON.stringify(body)"
        :title="t('policy.outdated')"
        type="warning"
        :closable="false"
      />
      <p v-if="run.digest_count">
        {{ t('scans.made', { digests: run.digest_count, items: run.item_count }) }}
        <template v-if="run.digest_count > run.digests.length">
          {{ t('policy.firstOnly', { n: run.digests.length }) }}
        </template>
      </p>
      <p v-else>{{ t('policy.nothing') }}</p>
      <details v-for="(digest, at) in run.digests" :key="at" :open="at < 3">
        <summary>{{ summary(digest) }}</summary>
        <DigestWording :text="digest.text" />
      </details>
    </div>
  </PolicySection>
</template>

<style scoped>
.ask {
  display: flex;
  gap: 8px;
  max-width: 340px;
}
summary {
  margin-bottom: 6px;
  font-weight: 500;
  cursor: pointer;
}
</style>
