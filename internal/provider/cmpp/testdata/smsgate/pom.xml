<!-- Only fetches SMSGate and what it needs, for Gateway.java. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>hongyan</groupId>
  <artifactId>cmpp-peer</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>com.chinamobile.cmos</groupId>
      <artifactId>sms-core</artifactId>
      <version>2.1.13.5</version>
    </dependency>
  </dependencies>
</project>
