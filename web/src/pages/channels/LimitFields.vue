<script setup lang="ts">
import FoldedFields from '@/components/FoldedFields.vue'
import FormField from '@/components/FormField.vue'
import NumberBox from '@/components/NumberBox.vue'
import { t } from '@/i18n'
import type { Limits } from './limits'

defineProps<{ staff: boolean }>()
const limits = defineModel<Limits>({ required: true })
</script>

<template>
  <FoldedFields :title="t('channels.routing')" :names="['priority', 'weight', 'countries', 'rollout']">
    <div class="halves">
      <FormField name="priority" :label="t('channels.priority')" :hint="t('channels.priorityHint')">
        <NumberBox v-model="limits.priority" />
      </FormField>
      <FormField name="weight" :label="t('channels.weight')" :hint="t('channels.weightHint')">
        <NumberBox v-model="limits.weight" />
      </FormField>
      <FormField v-if="!staff" name="countries" :label="t('channels.countries')" :hint="t('channels.countriesHint')">
        <el-input v-model="limits.countries" />
      </FormField>
      <FormField name="rollout.percent" :label="t('channels.rollout')" :hint="t('channels.rolloutHint')">
        <NumberBox v-model="limits.percent" />
      </FormField>
    </div>
    <FormField
      v-if="limits.percent < 100"
      name="rollout.allow"
      :label="t('channels.allow')"
      :hint="t('channels.allowHint')"
    >
      <el-input v-model="limits.allow" type="textarea" :rows="3" />
    </FormField>
  </FoldedFields>
  <FoldedFields
    :title="t('channels.limits')"
    :names="['rate_per_second', 'max_in_flight', 'timeout_ms', 'slow_call_ms', 'retry_delays_ms']"
  >
    <div class="halves">
      <FormField name="rate_per_second" :label="t('channels.rate')" :hint="t('channels.rateHint')">
        <NumberBox v-model="limits.rate_per_second" />
      </FormField>
      <FormField name="max_in_flight" :label="t('channels.inFlight')">
        <NumberBox v-model="limits.max_in_flight" />
      </FormField>
      <FormField name="timeout_ms" :label="t('channels.timeout')"><NumberBox v-model="limits.timeout_ms" /></FormField>
      <FormField name="slow_call_ms" :label="t('channels.slowCall')" :hint="t('channels.slowCallHint')">
        <NumberBox v-model="limits.slow_call_ms" />
      </FormField>
    </div>
    <FormField name="retry_delays_ms" :label="t('channels.delays')" :hint="t('channels.delaysHint')">
      <el-input
        v-model="limits.delays"
        :disabled="limits.neverRetries"
        :placeholder="t(limits.neverRetries ? 'channels.noDelays' : 'channels.usualDelays')"
      />
    </FormField>
    <FormField name="default_retries">
      <el-checkbox v-model="limits.neverRetries">{{ t('channels.noDelays') }}</el-checkbox>
    </FormField>
  </FoldedFields>
</template>
