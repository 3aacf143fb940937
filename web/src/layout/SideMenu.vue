<script setup lang="ts">
import { ArrowRight, DataLine, Reading } from '@element-plus/icons-vue'
import { computed, ref, watch } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import { t, type Key } from '@/i18n'
import { can } from '@/session'
import BrandMark from './BrandMark.vue'
import { menu } from './menu'

const route = useRoute()
const router = useRouter()
const groups = computed(() =>
  menu
    .map((group) => ({
      ...group,
      links: group.paths
        .map((path) => ({ path, ...router.resolve(path).meta }))
        .filter(({ needs }) => !needs || can(needs)),
    }))
    .filter(({ links }) => links.length > 0),
)

function isHere(path: string): boolean {
  return `${route.path}/`.startsWith(`${path}/`)
}

const current = computed(() => groups.value.find(({ paths }) => paths.some(isHere))?.title)

const isFinance = can('receivables:write') && !can('campaigns:write')

// Only one group is unfolded at a time, so that the menu fits a small screen however many pages there are.
const unfolded = ref<Key | undefined>(current.value ?? (isFinance ? 'nav.collect' : groups.value[0]?.title))
watch(
  () => route.path,
  () => (unfolded.value = current.value ?? unfolded.value),
)
</script>

<template>
  <nav>
    <BrandMark class="mark" />
    <router-link to="/" class="link" :class="{ here: isHere('/') }">
      <el-icon><DataLine /></el-icon>
      {{ t('nav.dashboard') }}
    </router-link>
    <details v-for="{ title, icon, links } in groups" :key="title" :open="title === unfolded">
      <summary
        class="link"
        :class="{ current: title === current }"
        @click.prevent="unfolded = title === unfolded ? undefined : title"
      >
        <el-icon><component :is="icon" /></el-icon>
        {{ t(title) }}
        <el-icon class="arrow"><ArrowRight /></el-icon>
      </summary>
      <router-link
        v-for="link in links"
        :key="link.path"
        :to="link.path"
        class="link inner"
        :class="{ here: isHere(link.path) }"
      >
        {{ link.title && t(link.title) }}
      </router-link>
    </details>
    <a href="/api/docs" target="_blank" class="link last">
      <el-icon><Reading /></el-icon>
      {{ t('nav.api') }}
    </a>
  </nav>
</template>

<style scoped>
nav {
  display: flex;
  flex-direction: column;
  gap: 2px;
  min-height: 100%;
  padding: 13px 12px;
}
.mark {
  margin: 0 10px 14px;
}
.link {
  display: flex;
  gap: 10px;
  align-items: center;
  padding: 7px 10px;
  color: var(--ink);
  text-decoration: none;
  cursor: pointer;
  border-radius: 7px;
}
.inner {
  padding: 5px 10px 5px 34px;
}
.link.link:hover {
  text-decoration: none;
  background: var(--page);
}
.link.link.here {
  font-weight: 600;
  color: var(--el-color-primary);
  background: var(--el-color-primary-light-9);
}
.current {
  font-weight: 600;
}
.arrow {
  margin-left: auto;
  font-size: 12px;
  color: var(--muted);
  transition: rotate 0.15s;
}
[open] .arrow {
  rotate: 90deg;
}
@media (pointer: coarse) {
  .inner {
    padding-block: 7px;
  }
}
.last {
  margin-top: auto;
  color: var(--muted);
}
</style>
