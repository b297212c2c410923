package store;

class BackupsTest {
    void packs() throws Exception {
        String day = "1999-12-31";
        new Backups().dated(day);
        assertThrows(Exception.class, () -> new Backups().dated("no day"));
    }
}
