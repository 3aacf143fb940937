<script setup lang="ts">
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import { count, isZero, money, time } from '@/format'
import { t, term } from '@/i18n'
import CarrierNotes from '@/pages/templates/CarrierNotes.vue'
import WarningNotes from '@/pages/templates/WarningNotes.vue'
import { localPhone } from '@/phones'

const props = defineProps<{ preflight: Schemas['CampaignStatement'] }>()
const cost = computed(() => props.preflight.cost)
</script>

<template>
  <el-alert v-if="preflight.error" type="error" :title="preflight.error.detail" :closable="false" show-icon />
  <div v-else-if="preflight.state === 'running'" aria-busy="true">
    <p>{{ t('preflight.checking', { n: preflight.checked }) }}</p>
    <el-progress :percentage="(100 * preflight.checked) / (preflight.audience || 1)" :show-text="false" />
  </div>
  <template v-else>
    <dl>
      <div>
        <dt>{{ t('preflight.matched') }}</dt>
        <dd>{{ count(preflight.matched) }}</dd>
      </div>
      <div v-if="preflight.excluded" class="less">
        <dt>{{ t('preflight.excluded') }}</dt>
        <dd>−{{ count(preflight.excluded) }}</dd>
      </div>
      <div v-for="group in preflight.left_out" :key="group.reason" class="less">
        <dt>
          {{ term('reason', group.reason) }}
          <p class="muted small">
            {{ t('preflight.examples', { phones: group.examples.slice(0, 3).map(localPhone).join(', ') }) }}
          </p>
        </dt>
        <dd>−{{ count(group.count) }}</dd>
      </div>
      <div class="sum">
        <dt>{{ t('preflight.sending') }}</dt>
        <dd>{{ count(preflight.sending) }}</dd>
      </div>
      <div v-for="{ field, count: n } in preflight.defaults" :key="field" class="less muted">
        <dt>{{ t('preflight.defaulted', { field }) }}</dt>
        <dd>{{ count(n) }}</dd>
      </div>
      <div v-if="preflight.unwilling" class="less bad">
        <dt>{{ t('preflight.unwilling') }}</dt>
        <dd>{{ count(preflight.unwilling) }}</dd>
      </div>
      <div v-if="preflight.unrecorded" class="less muted">
        <dt>{{ t('preflight.unrecorded') }}</dt>
        <dd>{{ count(preflight.unrecorded) }}</dd>
      </div>
      <div>
        <dt>
          {{ t('preflight.parts') }}
          <p v-if="preflight.longest_parts > 1" class="muted small">
            {{ t('preflight.longest', { n: preflight.longest_parts }) }}
          </p>
        </dt>
        <dd>{{ count(preflight.parts) }}</dd>
      </div>
      <template v-if="cost">
        <div class="cost">
          <dt>
            {{ t('cost.expected') }}
            <p v-if="isZero(cost.reserve) && !isZero(cost.expected)" class="muted small">{{ t('cost.own') }}</p>
          </dt>
          <dd>{{ money(cost.expected, cost.currency) }}</dd>
        </div>
        <template v-if="!isZero(cost.reserve)">
          <div>
            <dt>
              {{ t('cost.reserve') }}
              <p class="muted small">{{ t('cost.reserveHint') }}</p>
            </dt>
            <dd>{{ money(cost.reserve, cost.currency) }}</dd>
          </div>
          <div>
            <dt>{{ t('wallet.balance') }}</dt>
            <dd :class="{ bad: !cost.affordable }">{{ money(cost.balance, cost.currency) }}</dd>
          </div>
        </template>
      </template>
    </dl>
    <WarningNotes :warnings="preflight.warnings" />
    <p class="muted small">{{ t('preflight.asOf', { when: time(preflight.as_of) }) }}</p>
    <el-alert
      v-if="cost && !cost.affordable"
      type="error"
      :title="
        t('cost.short', { balance: money(cost.balance, cost.currency), reserve: money(cost.reserve, cost.currency) })
      "
      :closable="false"
      show-icon
    />
    <el-alert
      v-for="filing in preflight.filings"
      :key="filing.channel_id"
      :type="filing.blocked ? 'error' : 'info'"
      :title="t(filing.blocked ? 'carriers.blockedOn' : 'carriers.unknownOn', { name: filing.channel_name })"
      :closable="false"
      show-icon
    >
      <CarrierNotes :carriers="filing.carriers" />
    </el-alert>
    <el-alert
      v-for="one in preflight.unheard?.filter(({ cause }) => cause !== preflight.waiting_for)"
      :key="one.channel_id + one.cause"
      type="error"
      :title="t(`preflight.unheard.${one.cause}`, { name: one.channel_name })"
      :closable="false"
      show-icon
    />
    <el-alert v-if="preflight.sandbox" :title="t('campaigns.rehearsal')" :closable="false" show-icon />
    <el-alert
      v-if="preflight.waiting_for"
      type="warning"
      :title="t(`waiting.${preflight.waiting_for}`)"
      :closable="false"
      show-icon
    />
  </template>
</template>

<style scoped>
dl > div {
  display: flex;
  gap: 16px;
  align-items: baseline;
  justify-content: space-between;
  padding: 7px 0;
}
dd {
  font-variant-numeric: tabular-nums;
  white-space: nowrap;
}
.less dt {
  padding-left: 16px;
}
.cost {
  font-weight: 600;
  border-top: 1px solid var(--line);
}
.sum {
  margin-top: 6px;
  font-size: 17px;
  font-weight: 600;
  border-top: 1px solid var(--ink);
}
</style>
