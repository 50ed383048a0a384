import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class SmallLettersTest {
    @Test
    void smallLetters() {
        assertEquals("AL", Initials.of("ada lovelace"));
    }
}
