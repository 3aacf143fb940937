<script setup lang="ts">
import { ArrowDown, Menu } from '@element-plus/icons-vue'
import { defineAsyncComponent, onUnmounted, ref } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import { attempt } from '@/composables/actions'
import { t } from '@/i18n'
import AlertBell from '@/pages/alerts/AlertBell.vue'
import { session, signOut } from '@/session'
import LanguageSwitch from './LanguageSwitch.vue'
import SideMenu from './SideMenu.vue'

const PasswordDialog = defineAsyncComponent(() => import('@/pages/account/PasswordDialog.vue'))

const route = useRoute()
const menuOpen = ref(false)
const changingPassword = ref(false)
// This also runs after a click on the link of the page that is shown.
onUnmounted(useRouter().afterEach(() => (menuOpen.value = false)))
</script>

<template>
  <div v-if="session" class="shell">
    <aside><SideMenu /></aside>
    <el-drawer v-model="menuOpen" direction="ltr" size="240" :with-header="false" body-class="flush" destroy-on-close>
      <SideMenu />
    </el-drawer>
    <header>
      <el-button class="opener" :icon="Menu" text :aria-label="t('nav.menu')" @click="menuOpen = true" />
      <strong class="clipped merchant">{{ session.merchant?.name ?? t('nav.platform') }}</strong>
      <AlertBell />
      <LanguageSwitch />
      <el-dropdown trigger="click">
        <el-button text>
          <span class="clipped user">{{ session.user.name }}</span>
          <el-icon class="el-icon--right"><ArrowDown /></el-icon>
        </el-button>
        <template #dropdown>
          <el-dropdown-menu>
            <el-dropdown-item disabled>
              {{ session.user.username }} · {{ t(`role.${session.user.role}`) }}
            </el-dropdown-item>
            <el-dropdown-item divided @click="changingPassword = true">
              {{ t('account.changePassword') }}
            </el-dropdown-item>
            <el-dropdown-item @click="attempt(signOut)">{{ t('account.signOut') }}</el-dropdown-item>
          </el-dropdown-menu>
        </template>
      </el-dropdown>
    </header>
    <main class="stack">
      <el-alert
        v-if="session.merchant?.state === 'suspended'"
        type="error"
        :title="t('account.suspended')"
        :description="session.merchant.state_reason"
        :closable="false"
        show-icon
      />
      <router-view :key="route.path" />
    </main>
    <PasswordDialog v-if="changingPassword" @close="changingPassword = false" />
  </div>
</template>

<style scoped>
.shell {
  padding-left: 212px;
}
aside {
  position: fixed;
  inset: 0 auto 0 0;
  width: 212px;
  overflow-y: auto;
  background: #fff;
  border-right: 1px solid var(--line);
}
header {
  display: flex;
  align-items: center;
  height: 56px;
  padding: 0 12px 0 24px;
  background: #fff;
  border-bottom: 1px solid var(--line);
}
.merchant {
  flex: 1;
}
.user {
  max-width: 6.5em;
  line-height: 1.5;
}
.opener {
  display: none;
  font-size: 18px;
}
main {
  max-width: 1360px;
  padding: 24px;
  margin: auto;
}
@media (width < 960px) {
  .shell {
    padding: 0;
  }
  aside {
    display: none;
  }
  header {
    padding: 0 2px;
  }
  .opener {
    display: flex;
  }
  main {
    padding: 16px 12px;
  }
}
</style>
