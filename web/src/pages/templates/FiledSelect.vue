<script setup lang="ts">
import { t } from '@/i18n'
import BindingState from './BindingState.vue'
import { keyOf, labelOf, type Carrier, type Filed } from './catalogue'

defineProps<{ from?: Filed[]; loading: boolean; chosen?: Filed; carriers?: Carrier[] | null }>()
const emit = defineEmits<{ choose: [Filed | undefined] }>()
</script>

<template>
  <el-select
    :model-value="chosen && keyOf(chosen)"
    :loading="loading"
    :no-data-text="t('nothingYet')"
    filterable
    @update:model-value="
      (key: string) =>
        emit(
          'choose',
          from?.find((filed) => keyOf(filed) === key),
        )
    "
  >
    <el-option v-for="filed in from" :key="keyOf(filed)" :value="keyOf(filed)" :label="labelOf(filed)" />
  </el-select>
  <div v-if="chosen" class="chosen">
    <p>{{ chosen.wording }}</p>
    <BindingState :state="chosen.state" :reason="chosen.reason" :carriers="chosen.abroad ? undefined : carriers" />
  </div>
</template>

<style scoped>
.chosen {
  width: 100%;
  margin-top: 8px;
  line-height: 1.7;
  white-space: pre-wrap;
}
</style>
