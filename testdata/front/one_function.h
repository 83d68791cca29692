constexpr int one()
{
    return 1;
}
