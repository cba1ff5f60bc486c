#include "cudacheck/core/login.hpp"

#include <gtest/gtest.h>

namespace cudacheck {
namespace {

TEST(Login, IsTakenOutOfAnAddressAndDecoded) {
    const Login login = Login::of("https://me%40corp:p%2Fa@ss@Mirror.test:8443/feed@Local/simple").value();
    EXPECT_EQ(login.address, "https://Mirror.test:8443/feed@Local/simple");
    EXPECT_EQ(login.host, "mirror.test");
    EXPECT_EQ(login.user, "me@corp");
    EXPECT_EQ(login.password, "p/a@ss");
    EXPECT_EQ(Login::of("https://token@[::1]:80/").value().host, "::1");
    EXPECT_EQ(Login::of("https://me:a/b+c=@mirror.test/x").value().password, "a/b+c=");
    EXPECT_EQ(Login::of("https://me:123/b@mirror.test/x").value().password, "123/b");
    EXPECT_FALSE(Login::of("https://mirror.test:8443/feed@Local/simple"));
}

TEST(Login, IsTakenOutOfEveryAddressInAText) {
    EXPECT_EQ(without_logins("a=http://u:p@one/x b='https://token@two' me@three https://four/a@b"),
              "a=http://one/x b='https://two' me@three https://four/a@b");
}

} // namespace
} // namespace cudacheck
