import com.zx.sms.codec.cmpp.msg.*;
import com.zx.sms.connect.manager.*;
import com.zx.sms.connect.manager.cmpp.*;
import com.zx.sms.handler.api.*;
import io.netty.channel.*;
import java.io.*;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.*;

/**
 * A CMPP gateway on SMSGate, which does the login, the packets, and the joining and cutting of long messages. It prints its
 * port, and then a line for each event. Each account is named by its version (20 or 30) and its habits, filled up with _:
 *
 * <p>j: answers a long message's parts only once it has joined them, as SMSGate's own examples do. Otherwise each at once.
 * <p>t: takes 20 parts a second, and answers the rest with result 8.
 */
public class Gateway {
  static final PrintStream EVENTS = new PrintStream(new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8);
  static final int THROTTLED = 8, PARTS_A_SECOND = 20;

  public static void main(String[] arguments) throws Exception {
    var server = new CMPPServerEndpointEntity();
    server.setId("gateway");
    server.setHost("127.0.0.1");
    server.setPort(0);
    for (String version : List.of("20", "30")) {
      for (String habits : List.of("", "____", "j___", "t___", "jt__")) {
        server.addchild(account(version, habits));
      }
    }
    Channel listener = server.getSingletonConnector().open().channel();
    EVENTS.println(((InetSocketAddress) listener.localAddress()).getPort());
    System.in.read(); // It ends with whatever started it.
    System.exit(0);
  }

  static CMPPServerChildEndpointEntity account(String version, String habits) {
    var account = new CMPPServerChildEndpointEntity();
    account.setId(version + habits);
    account.setUserName(version + habits);
    account.setPassword("secret");
    account.setVersion(Short.parseShort(version, 16));
    account.setValid(true);
    account.setMaxChannels((short) 100);
    account.setBusinessHandlerSet(List.of(new Messages()));
    return account;
  }

  static void accept(ChannelHandlerContext link, CmppSubmitRequestMessage part) {
    var answer = new CmppSubmitResponseMessage(part.getHeader().getSequenceId());
    link.channel().writeAndFlush(answer);
    var report = new CmppReportRequestMessage();
    report.setMsgId(answer.getMsgId());
    report.setDestterminalId(part.getDestterminalId()[0]);
    report.setStat(part.getDestterminalId()[0].endsWith("4444") ? "MK:0001" : "DELIVRD");
    report.setSubmitTime("2601010000");
    report.setDoneTime("2601010001");
    var deliver = from(part);
    deliver.setReportRequestMessage(report);
    link.channel().writeAndFlush(deliver);
  }

  static CmppDeliverRequestMessage from(CmppSubmitRequestMessage recipient) {
    var deliver = new CmppDeliverRequestMessage();
    deliver.setSrcterminalId(recipient.getDestterminalId()[0]);
    deliver.setDestId(recipient.getSrcId());
    return deliver;
  }

  /** Parts sees each submit before it is joined. */
  static class Parts extends ChannelInboundHandlerAdapter {
    final String habits;
    final Deque<Long> taken = new ArrayDeque<>();

    Parts(String habits) {
      this.habits = habits;
    }

    boolean throttles() {
      long now = System.currentTimeMillis();
      taken.removeIf(at -> at <= now - 1000);
      return habits.contains("t") && (taken.size() >= PARTS_A_SECOND || !taken.add(now));
    }

    @Override
    public void channelRead(ChannelHandlerContext link, Object packet) {
      if (packet instanceof CmppSubmitRequestMessage part) {
        if (throttles()) {
          var answer = new CmppSubmitResponseMessage(part.getHeader().getSequenceId());
          answer.setResult(THROTTLED);
          link.channel().writeAndFlush(answer);
          EVENTS.println("throttled");
          return;
        }
        EVENTS.println("part");
        if (!habits.contains("j")) {
          accept(link, part);
        }
      }
      link.fireChannelRead(packet);
    }
  }

  /** Messages sees whole messages. The recipient of "echo TEXT" replies TEXT. */
  static class Messages extends AbstractBusinessHandler {
    @Override
    public String name() {
      return "messages";
    }

    @Override
    public void handlerAdded(ChannelHandlerContext link) {
      link.pipeline().addBefore("CMPPSubmitLongMessageHandler", "parts", new Parts(getEndpointEntity().getId()));
    }

    @Override
    public void channelRead(ChannelHandlerContext link, Object packet) {
      if (packet instanceof CmppDeliverResponseMessage answer) {
        EVENTS.println("acknowledged " + answer.getResult());
      } else if (packet instanceof CmppSubmitRequestMessage message) {
        String text = message.getMsgContent();
        EVENTS.println(String.join(" ", "message", message.getSrcId(), message.getDestterminalId()[0], text));
        if (getEndpointEntity().getId().contains("j")) {
          accept(link, message);
          Objects.requireNonNullElse(message.getFragments(), List.<CmppSubmitRequestMessage>of()).forEach(part -> accept(link, part));
        }
        if (text.startsWith("echo ")) {
          var reply = from(message);
          reply.setMsgContent(text.substring("echo ".length()));
          link.channel().writeAndFlush(reply);
        }
      }
    }
  }
}
