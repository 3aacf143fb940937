<script setup lang="ts">
import { computed, ref, watch } from 'vue'
import { byId, api } from '@/api/client'
import CountsBar from '@/components/CountsBar.vue'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import { phoneFilter } from '@/composables/filters'
import { usePages } from '@/composables/query'
import { count, joined, money } from '@/format'
import { t, term } from '@/i18n'
import ArchivedMessageTable from '@/pages/archive/ArchivedMessageTable.vue'
import MessageTable from '@/pages/messages/MessageTable.vue'
import { can } from '@/session'
import { messageStates, stateColours, type MessageState } from '@/states'
import type { Campaign } from './campaign'

const props = defineProps<{ campaign: Campaign }>()
const emit = defineEmits<{ changed: [] }>()
const id = props.campaign.id

const counts = computed(() => props.campaign.counts)
const settled = computed(() => counts.value.audience - counts.value.pending - counts.value.sending)
const state = ref<MessageState>()
const typed = ref('')
const phone = ref('')
const recipients = usePages(
  () => ({ campaign_id: id, state: state.value, ...phoneFilter(phone.value) }),
  (query) => api.GET(props.campaign.archived_at ? '/archive/messages' : '/messages', { params: { query } }),
)
watch(
  () => JSON.stringify(counts.value),
  () => !recipients.query.loading && recipients.query.reload(),
)

const missed = computed(() => ({
  failed: counts.value.failed,
  capped: props.campaign.reasons.frequency_cap ?? 0,
  unknown: counts.value.unknown,
}))
const groups = computed(() => (['failed', 'capped', 'unknown'] as const).filter((group) => missed.value[group] > 0))
const resending = ref<typeof groups.value>()

async function resend(): Promise<void> {
  // An empty list would mean the server's default.
  if (resending.value?.length) await api.POST('/campaigns/{id}/resend', { ...byId(id), body: { to: resending.value } })
}
</script>

<template>
  <section class="card stack">
    <div class="row apart">
      <h2>
        {{
          campaign.launched_at
            ? t('campaigns.progress', { done: settled, n: counts.audience })
            : t('campaigns.preparing')
        }}
      </h2>
      <span class="muted">
        {{ t('dashboard.billed') }} {{ count(campaign.billed_parts) }}
        <template v-if="campaign.cost">· {{ t('cost.one') }} {{ money(campaign.cost) }}</template>
      </span>
    </div>
    <CountsBar :counts="counts" style="height: 14px; margin: 0" />
    <div class="states">
      <button
        v-for="one in messageStates"
        :key="one"
        type="button"
        :aria-pressed="state === one"
        :disabled="!counts[one] && state !== one"
        @click="state = state === one ? undefined : one"
      >
        <span class="small">
          <i :style="{ background: stateColours[one] }" />
          {{ t(`state.${one}`) }}
        </span>
        <strong>{{ count(counts[one]) }}</strong>
      </button>
    </div>
    <div v-if="Object.keys(campaign.reasons).length" class="row apart">
      <p class="muted">
        {{ joined(Object.entries(campaign.reasons).map(([reason, n]) => `${term('reason', reason)} ${count(n)}`)) }}
      </p>
      <el-button
        v-if="campaign.state === 'finished' && !campaign.archived_at && groups.length && can('campaigns:send')"
        @click="resending = groups.filter((group) => group !== 'unknown')"
      >
        {{ t('campaigns.resend') }}
      </el-button>
    </div>
    <el-alert v-if="campaign.sandbox" :title="t('campaigns.rehearsal')" :closable="false" show-icon />
  </section>
  <section v-if="campaign.launched_at" class="card stack">
    <div class="row apart">
      <h2>{{ t('campaigns.recipients') }}{{ state ? ` · ${t(`state.${state}`)}` : '' }}</h2>
      <el-input
        v-model="typed"
        :placeholder="t('phoneOrDigits')"
        :aria-label="t('phone')"
        clearable
        style="width: 180px"
        @change="phone = typed"
      />
    </div>
    <ArchivedMessageTable v-if="campaign.archived_at" :pages="recipients" :empty="t('noMatch')" />
    <MessageTable v-else :pages="recipients" :empty="t('noMatch')" without="campaign" @resent="emit('changed')" />
  </section>
  <FormDialog
    v-if="resending"
    :title="t('campaigns.resend')"
    :verb="t('messages.resend')"
    :submit="resend"
    @done="emit('changed')"
    @close="resending = undefined"
  >
    <FormField name="to">
      <el-checkbox-group v-model="resending" class="stack">
        <el-checkbox v-for="group in groups" :key="group" :value="group">
          {{ t(`campaigns.${group}Group`, { n: missed[group] }) }}
        </el-checkbox>
      </el-checkbox-group>
    </FormField>
  </FormDialog>
</template>

<style scoped>
.states {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(96px, 1fr));
  gap: 6px;
}
.states button {
  display: grid;
  padding: 8px;
  color: inherit;
  text-align: left;
  white-space: nowrap;
  cursor: pointer;
  background: none;
  border: 1px solid var(--line);
  border-radius: 8px;
}
.states button:disabled {
  cursor: default;
  opacity: 0.5;
}
.states button[aria-pressed='true'] {
  background: var(--el-color-primary-light-9);
  border-color: var(--el-color-primary);
}
strong {
  font-size: 18px;
  font-weight: 600;
}
i {
  display: inline-block;
  width: 8px;
  height: 8px;
  margin-right: 5px;
  border-radius: 50%;
}
</style>
