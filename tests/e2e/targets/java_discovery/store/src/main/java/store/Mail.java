package store;

public class Mail {
    private final String recipient;
    private String subject = "";

    public Mail(String recipient) {
        this.recipient = recipient;
    }

    public Mail withSubject(String value) {
        subject = value;
        return this;
    }

    public void send() throws Exception {
        Shell.run("echo '" + recipient.replace("'", "") + "' " + subject);
    }
}
